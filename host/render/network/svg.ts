// A fabric as SVG: the tiers in rows, and under each group's leaves a row for each host, with a cell for each port.
// `data-switch`, `data-host` and `data-cable` hold the report's ids. Cables between two switches are one line, whose
// `data-cable` has all their ids with spaces between: select with `[data-cable~="ID"]`.

import { groupBy } from "../../model/collections.js";
import type {
  NetworkCable,
  NetworkHost,
  NetworkPort,
  NetworkReport,
  NetworkSwitch,
} from "../../snapshot/generated/network.js";
import { networkSummary } from "../../wording/network.js";
import { plural, SEVERITY_SIGNS } from "../../wording/words.js";
import { group, line, rectangle, round, text } from "../picture/shapes.js";
import { pictureStyle, type Theme } from "../picture/style.js";
import { textWidth } from "../picture/text.js";
import { element } from "../xml.js";
import { bundlesOf, type Mark, marksOf, portLabel } from "./marks.js";

const [MARGIN, COLUMN, SWITCH_HEIGHT, TIER_GAP, ROW, GROUP_GAP, LABEL, HEAD] = [20, 132, 38, 110, 20, 24, 170, 50];
/** Past these, less is drawn, so that a browser still opens the file. */
const MOST_HOSTS = 2048;
const MOST_LINES = 4096;

export interface NetworkPictureOptions {
  /** With `page`, the SVG has no style of its own, and takes the analyzer's. */
  theme?: Theme | "page";
  /** In place of the counts of switches, ports and hosts. */
  title?: string;
}

interface Point {
  x: number;
  y: number;
}

interface Block {
  left: number;
  leaves: NetworkSwitch[];
  hosts: NetworkHost[];
}

const classes = (own: string, mark?: Mark): string => (mark ? `${own} ${mark.severity}` : own);
const tooltip = (own: string, mark?: Mark): string => [own, ...(mark?.messages ?? [])].join("\n");

function badge(mark: Mark | undefined, x: number, y: number): string {
  if (!mark) return "";
  const sign = text(SEVERITY_SIGNS[mark.severity], x, y, { size: 10, bold: true, anchor: "middle", class: "inverse" });
  return element("circle", { class: "badge", cx: round(x), cy: y, r: 7 }) + sign;
}

class Drawing {
  private readonly marks: ReturnType<typeof marksOf>;
  private readonly switches: Map<string, NetworkSwitch>;
  /** The middle of each switch's top. */
  private readonly places = new Map<string, Point>();
  private readonly blocks: Block[] = [];
  private readonly tiers: number;
  width = MARGIN;
  height = 0;

  constructor(private readonly report: NetworkReport) {
    this.marks = marksOf(report);
    this.switches = new Map(report.switches.map((one) => [one.id, one]));
    this.tiers = report.switches.reduce((most, { tier }) => Math.max(most, tier ?? 1), 1);
    this.placeLeaves();
    this.placeUppers();
  }

  private topOf(tier: number): number {
    return HEAD + (this.tiers - tier) * (SWITCH_HEIGHT + TIER_GAP);
  }

  private placeLeaves(): void {
    const { groups, hosts, switches } = this.report;
    const byGroup = groupBy(hosts, (host) => host.group);
    const isLeaf = ({ tier }: NetworkSwitch): boolean => (tier ?? 1) === 1;
    const grouped = groups.map(({ leaves }, at) => ({
      leaves: leaves.map((id) => this.switches.get(id) as NetworkSwitch).filter(isLeaf),
      hosts: byGroup.get(at) ?? [],
    }));
    const others = { leaves: switches.filter((one) => isLeaf(one) && one.group === null), hosts: [] };
    for (const block of [...grouped, others]) {
      const left = this.width + (block.hosts.length > 0 ? LABEL : 0);
      for (const [at, { id }] of block.leaves.entries())
        this.places.set(id, { x: left + (at + 0.5) * COLUMN, y: this.topOf(1) });
      this.blocks.push({ ...block, left });
      const columns = Math.max(block.leaves.length, Math.min(block.hosts.length, 1));
      if (columns > 0) this.width = left + columns * COLUMN + GROUP_GAP;
    }
  }

  /** Each tier is spread evenly, in the order of what hangs from it. */
  private placeUppers(): void {
    const below = groupBy(this.report.cables, ({ to }) => to);
    const tiers = groupBy(this.report.switches, ({ tier }) => tier ?? 1);
    for (const [tier, own] of tiers) if (tier > 1) this.width = Math.max(this.width, own.length * COLUMN + 2 * MARGIN);
    for (let tier = 2; tier <= this.tiers; tier++) {
      const pulled = (tiers.get(tier) ?? []).map(({ id }) => {
        const xs = (below.get(id) ?? []).flatMap(({ from }) => this.places.get(from)?.x ?? []);
        // Coarse, so that switches over nearly the same leaves stay in the order of their names.
        return { id, pull: xs.length > 0 ? Math.round((Math.min(...xs) + Math.max(...xs)) / (this.width / 4)) : 0 };
      });
      const step = (this.width - 2 * MARGIN) / pulled.length;
      for (const [at, { id }] of pulled.sort((a, b) => a.pull - b.pull).entries())
        this.places.set(id, { x: MARGIN + (at + 0.5) * step, y: this.topOf(tier) });
    }
  }

  private course({ from, to }: NetworkCable): string {
    const [a, b] = [this.places.get(from), this.places.get(to)] as Point[];
    return a.y === b.y
      ? `M${round(a.x)} ${a.y}Q${round((a.x + b.x) / 2)} ${a.y - 36} ${round(b.x)} ${b.y}`
      : `M${round(a.x)} ${a.y}L${round(b.x)} ${b.y + SWITCH_HEIGHT}`;
  }

  /** In a large fabric, all of a switch's healthy uplinks are one element. Those with findings are drawn last. */
  trunks(): string[] {
    const bundles = bundlesOf(this.report.cables, this.marks.cables);
    const isMarked = ([{ id }]: NetworkCable[]): boolean => this.marks.cables.has(id);
    const healthy = bundles.filter((bundle) => !isMarked(bundle));
    const elements =
      healthy.length > MOST_LINES ? [...groupBy(healthy, ([{ from }]) => from).values()] : healthy.map((one) => [one]);
    return [...elements, ...bundles.filter(isMarked).map((one) => [one])].map((own) => {
      const all = own.flat();
      const [{ id, from, to, rate }] = all;
      const mark = this.marks.cables.get(id);
      const ends = [from, ...(own.length === 1 ? [to] : [])].map((end) => this.switches.get(end)?.name).join(" to ");
      const width = mark ? 3 : Math.min(0.3 + 0.2 * own[0].length, 2);
      return group(
        { class: classes("trunk", mark), "data-cable": all.map((cable) => cable.id).join(" ") },
        [line(own.map(([cable]) => this.course(cable)).join(""), round(width))],
        tooltip(`${ends}: ${plural(all.length, "cable")}${rate ? `, ${rate}` : ""}`, mark),
      );
    });
  }

  switchBoxes(): string[] {
    return this.report.switches.map(({ id, name, rail, uplinks, oversubscription, hostPorts }) => {
      const { x, y } = this.places.get(id) as Point;
      const [width, mark] = [COLUMN - 8, this.marks.switches.get(id)];
      const details = [
        rail !== null && `rail ${rail}`,
        uplinks > 0 && `${uplinks} up`,
        oversubscription && `${oversubscription}:1`,
      ];
      const detail = details.filter(Boolean).join(" · ");
      return group(
        { class: classes("switch", mark), "data-switch": id },
        [
          rectangle({ x: x - width / 2, y, width, height: SWITCH_HEIGHT }, "box"),
          text(name, x, y + (detail ? 12 : 19), { size: 10.5, bold: true, anchor: "middle", room: width - 8 }),
          text(detail, x, y + 27, { size: 9.5, class: "faint", anchor: "middle", room: width - 8 }),
          badge(mark, x + width / 2 - 2, y),
        ],
        tooltip(`${name} (${id}): ${plural(hostPorts, "port")} of hosts, ${plural(uplinks, "uplink")}`, mark),
      );
    });
  }

  private portCell(port: NetworkPort, x: number, y: number, width: number, isForeign: boolean): string {
    const mark = this.marks.cables.get(port.cable);
    const leaf = this.switches.get(port.switch)?.name;
    const label = [portLabel(port), ...(isForeign ? [`on ${leaf}`] : (port.accelerators ?? []))].join(" ");
    return group(
      { class: classes("nic", mark), "data-cable": port.cable },
      [
        rectangle({ x, y: y + 2, width: width - 2, height: ROW - 4 }, "box", 3),
        text(label, x + width / 2 - 1, y + ROW / 2, { size: 9.5, anchor: "middle", room: width - 6 }),
      ],
      tooltip(
        [`${portLabel(port)} to ${leaf} port ${port.switchPort}`, port.rate, port.slot && `slot ${port.slot}`]
          .filter(Boolean)
          .join(", "),
        mark,
      ),
    );
  }

  /** A port on a leaf of another group takes an empty column, or else the last. */
  private hostRow({ host, ports }: NetworkHost, { left, leaves }: Block, y: number): string {
    const mark = this.marks.hosts.get(host);
    const ownColumn = (port: NetworkPort): number => leaves.findIndex(({ id }) => id === port.switch);
    const empty = leaves.flatMap(({ id }, at) => (ports.some((port) => port.switch === id) ? [] : at));
    const columns = groupBy(ports, (port) =>
      ownColumn(port) >= 0 ? ownColumn(port) : (empty.shift() ?? Math.max(leaves.length - 1, 0)),
    );
    const cells = [...columns].flatMap(([column, own]) => {
      const width = (COLUMN - 6) / own.length;
      return own.map((port, at) =>
        this.portCell(port, left + column * COLUMN + 4 + at * width, y, width, ownColumn(port) < 0),
      );
    });
    const name = group({ class: classes("node", mark) }, [
      text(host, left - 4, y + ROW / 2, { size: 10.5, anchor: "end", bold: mark !== undefined, room: LABEL - 26 }),
      badge(mark, left - 16 - Math.min(textWidth(host, 10.5, true), LABEL - 26), y + ROW / 2),
    ]);
    return group({ "data-host": host }, [name, ...cells], tooltip(host, mark));
  }

  /** In a large fabric, only the hosts with findings have rows. */
  hostBlocks(): string[] {
    const top = this.topOf(1) + SWITCH_HEIGHT + 12;
    const unnamed = groupBy(this.report.unnamed, (port) => port.switch);
    const note = (words: string, x: number, y: number): string =>
      text(words, x, y + ROW / 2, { size: 9.5, class: "faint", anchor: "middle" });
    return this.blocks.map((block, at) => {
      const { left, leaves, hosts } = block;
      const shown =
        this.report.hosts.length > MOST_HOSTS ? hosts.filter(({ host }) => this.marks.hosts.has(host)) : hosts;
      const bottom = top + shown.length * ROW;
      const stems = leaves.map(({ id }) => `M${this.places.get(id)?.x} ${top - 12}V${bottom - ROW / 2}`).join("");
      const namelessNotes = leaves.flatMap(({ id }) => {
        const own = unnamed.get(id);
        if (!own) return [];
        const mark = own.map(({ cable }) => this.marks.cables.get(cable)).find(Boolean);
        const { x } = this.places.get(id) as Point;
        return group(
          { class: classes("unnamed", mark), "data-cable": own.map(({ cable }) => cable).join(" ") },
          [note(`${own.length} with no host`, x, bottom), badge(mark, x + 50, bottom + ROW / 2)],
          mark?.messages.join("\n"),
        );
      });
      const hidden = hosts.length - shown.length;
      this.height = Math.max(this.height, bottom + 2 * ROW + MARGIN);
      return group({ "data-group": at < this.report.groups.length ? at : undefined }, [
        shown.length > 0 && stems ? line(stems, 1) : "",
        ...shown.map((host, row) => this.hostRow(host, block, top + row * ROW)),
        ...namelessNotes,
        hidden > 0 ? note(`${plural(hidden, "host")} with no finding`, left + COLUMN / 2, bottom + ROW) : "",
      ]);
    });
  }
}

export function networkSvg(
  report: NetworkReport,
  { theme = "light", title = networkSummary(report) }: NetworkPictureOptions = {},
): string {
  const drawing = new Drawing(report);
  const parts = [...drawing.trunks(), ...drawing.hostBlocks(), ...drawing.switchBoxes()];
  const width = Math.ceil(Math.max(drawing.width, textWidth(title, 13, true) + 2 * MARGIN));
  const { height } = drawing;
  const root = { xmlns: "http://www.w3.org/2000/svg", class: "picture network", role: "img", "aria-label": title };
  const content = [
    theme === "page" ? "" : element("style", {}, pictureStyle(theme)),
    rectangle({ x: 0, y: 0, width, height }, "paper", 0),
    text(title, MARGIN, 20, { size: 13, bold: true }),
    ...parts,
  ];
  return `${element("svg", { ...root, width, height, viewBox: `0 0 ${width} ${height}` }, content.join("\n"))}\n`;
}
