// The core's changes, in words that an operator can act on.
import { Flag } from "../../../assembly/layout.js";
import { ChangeType } from "../../../assembly/layout-details.js";
import type { Change } from "../../snapshot/generated/diff.js";
import { bestLink } from "../connection.js";
import { formatSpeed } from "../link-speed.js";
import type { MachineNode } from "../node.js";
import { LIBRARY_BITS } from "../pack-nodes.js";
import { describeCliques, describeFabric, describePodPosition } from "../vendor-fields.js";
import {
  brief,
  capitalized,
  formatBandwidth,
  formatLink,
  linkSubject,
  listOf,
  located,
  mention,
  noun,
  plural,
} from "../words.js";
import type { Counterparts, RawChange } from "./compare.js";

/** A change's members with the one that it is named after first. Each type reads only the sides that it has. */
type Members = Required<Counterparts>[];
type Wording = (members: Members, change: RawChange) => string;

const olds = (members: Members): MachineNode[] => members.map(({ old }) => old);
const news = (members: Members): MachineNode[] => members.map(({ now }) => now);

/** "GPU in slot 3 (…)", or "GPU0, GPU1" for several. */
function subject(nodes: MachineNode[]): string {
  return nodes.length === 1 ? mention(nodes[0]) : listOf(nodes.map(brief));
}

/** For what came or went: a card, a switch with what is under it, or a handful of loose functions. */
function presence([first, ...rest]: MachineNode[], verb: string): string {
  const others = rest.filter((node) => node.isEndpoint);
  if (first.isEndpoint && !first.matters && others.length > 0) {
    const all = [first, ...others];
    const what = plural(all.length, first.isVirtualFunction ? "virtual function" : "other function");
    return `${what} are ${verb}: ${listOf(all.map(({ address }) => address ?? ""))}`;
  }
  const along = `, with ${plural(others.length, first.isEndpoint ? "more function" : "function")}: ${listOf(others.map(located), 16)}`;
  return `${mention(first)} is ${verb}${others.length > 0 ? along : ""}`;
}

function place(node: MachineNode): string {
  if (node.slot) return `slot ${node.slot.name}`;
  return node.parent?.address ? `the ${noun(node.parent)} ${node.parent.address}` : "an unknown place";
}

const moved: Wording = ([{ old, now }, ...rest]) => {
  const [from, to] = [old, now].map(({ link }) => formatLink(link?.speed ?? null, link?.width ?? null));
  const identified = rest.length > 0 || Object.keys(old.serials).length > 0;
  return [
    `${noun(old)}${old.name && ` (${old.name})`} moved from ${place(old)} to ${place(now)}: ${old.address} is now ${now.address}`,
    rest.length > 0 && `with it ${listOf(olds(rest).map(located))}`,
    old.numa !== null && now.numa !== null && old.numa !== now.numa && `NUMA node ${now.numa}, was ${old.numa}`,
    from && to && from !== to && `link ${to}, was ${from}`,
    !identified && "it has no serial, so this may be another card of the same model",
  ]
    .filter(Boolean)
    .join("; ");
};

const SERIAL_TITLES = { uuid: "UUID", chip: "chip id", board: "serial", pcie: "PCIe serial", guid: "GUID", mac: "MAC" };

const replaced: Wording = (members) => {
  const [{ old, now }] = members;
  if (!old.matters && members.length > 1)
    return `${members.length} other functions have other ids: ${listOf(olds(members).map(located))}`;
  const serials = (Object.keys(SERIAL_TITLES) as (keyof typeof SERIAL_TITLES)[])
    .filter((kind) => old.serials[kind] && now.serials[kind] && old.serials[kind] !== now.serials[kind])
    .map((kind) => `${SERIAL_TITLES[kind]} ${now.serials[kind]}, was ${old.serials[kind]}`);
  const model = old.name === now.name && serials.length > 0 ? [] : [`now ${now.name || "of another model"}`];
  return `${mention(old)} is another part: ${[...model, ...serials.slice(0, 1)].join("; ")}`;
};

const width: Wording = ([{ old }], { before, after, severity }) => {
  const advice =
    after > before
      ? ""
      : severity === "warning"
        ? "; it is at idle speed, so retest under load"
        : "; reseat the card, riser or cable";
  return `${linkSubject(old)} is x${after}, was x${before}${severity === "info" ? "" : advice}`;
};

const idleNote = (node: MachineNode, { before, after }: RawChange): string =>
  node.has(Flag.MayIdle) && after < before ? "; an idle accelerator slows its link to save power" : "";

/** "to GPU1, GPU2: SYS, was NV18", for each pair of words. */
function towardPeers([first, ...peers]: Members): string {
  const byWords = new Map<string, string[]>();
  for (const { old, now } of peers) {
    const words = `${bestLink(first.now, now) ?? "no fabric link"}, was ${bestLink(first.old, old) ?? "no fabric link"}`;
    byWords.set(words, [...(byWords.get(words) ?? []), brief(old)]);
  }
  return [...byWords].map(([words, names]) => `to ${listOf(names)}: ${words}`).join("; ");
}

const nowAndBefore =
  (describe: (node: MachineNode) => string | undefined): Wording =>
  (members) =>
    `${subject(olds(members))}: now ${describe(members[0].now) ?? "unknown"}; was ${describe(members[0].old) ?? "unknown"}`;

const WORDINGS: Partial<Record<ChangeType, [Change["kind"], Wording]>> = {
  [ChangeType.Missing]: ["missing", (members) => presence(olds(members), "missing")],
  [ChangeType.Lost]: ["missing", (members) => presence(olds(members), "not answering, as if fallen off the bus")],
  [ChangeType.Unlisted]: [
    "missing",
    ([{ old }], { before }) => {
      const libraries = [...LIBRARY_BITS].flatMap(([kind, bit]) => (before & bit ? kind : []));
      return `${mention(old)} is still there, but is missing from the driver's list (${libraries.join(", ")})`;
    },
  ],
  [ChangeType.Added]: ["added", (members) => presence(news(members), "new")],
  [ChangeType.Moved]: ["moved", moved],
  [ChangeType.Replaced]: ["replaced", replaced],
  [ChangeType.Width]: ["link-width", width],
  [ChangeType.Speed]: [
    "link-speed",
    ([{ old }], change) =>
      `${linkSubject(old)} runs at ${formatSpeed(change.after)}, was ${formatSpeed(change.before)}${idleNote(old, change)}`,
  ],
  [ChangeType.CapableWidth]: [
    "link-width",
    ([{ old }], { before, after }) => `${linkSubject(old)} can do at most x${after}, was x${before}`,
  ],
  [ChangeType.CapableSpeed]: [
    "link-speed",
    ([{ old }], { before, after }) =>
      `${linkSubject(old)} can do at most ${formatSpeed(after)}, was ${formatSpeed(before)}; check the firmware's settings`,
  ],
  [ChangeType.Bandwidth]: [
    "link-speed",
    ([{ old }], change) =>
      `${linkSubject(old)} carries ${formatBandwidth(change.after)}, was ${formatBandwidth(change.before)} (the file does not say whether speed or width changed)${idleNote(old, change)}`,
  ],
  [ChangeType.Acs]: [
    "acs",
    (members, { after }) => {
      const effect = after ? "on, so peer traffic goes through the root complex," : "off";
      return `ACS redirect was turned ${effect} at ${plural(members.length, "function")}: ${listOf(olds(members).map(({ address }) => address ?? ""))}`;
    },
  ],
  [ChangeType.Numa]: [
    "numa",
    (members, { before, after }) => `${subject(olds(members))}: on NUMA node ${after}, was ${before}`,
  ],
  [ChangeType.FabricLinks]: [
    "fabric",
    (members, { before, after }) => `${subject(olds(members))}: ${plural(after, "fabric link")} up, was ${before}`,
  ],
  [ChangeType.FabricWorse]: [
    "fabric",
    (members) => `${mention(members[0].old)} has lost fabric links ${towardPeers(members)}`,
  ],
  [ChangeType.FabricBetter]: [
    "fabric",
    (members) => `${mention(members[0].old)} has gained fabric links ${towardPeers(members)}`,
  ],
  [ChangeType.WholeFabricWorse]: [
    "fabric",
    (members) =>
      `every pair of ${subject(olds(members))} has lost fabric links, such as ${brief(members[0].old)} ${towardPeers(members.slice(0, 2))}`,
  ],
  [ChangeType.PeerAccess]: [
    "fabric",
    ([first, ...peers]) => `${mention(first.old)} can no longer reach the memory of ${listOf(olds(peers).map(brief))}`,
  ],
  [ChangeType.Class]: ["moved", (members) => `${mention(members[0].old)} has other paths ${towardPeers(members)}`],
  [ChangeType.Clique]: ["fabric", nowAndBefore(({ part }) => describeCliques(part.fabric))],
  [ChangeType.FabricHealth]: ["fabric", nowAndBefore(({ part }) => describeFabric(part.fabric))],
  [ChangeType.Pod]: ["fabric", nowAndBefore(({ part }) => describePodPosition(part.npu ?? {}))],
};

export function createChange(
  kind: Change["kind"],
  severity: Change["severity"],
  message: string,
  members: Counterparts[],
  named?: Counterparts,
): Change {
  const node = named?.old ?? named?.now;
  return {
    kind,
    severity,
    address: node?.address ?? null,
    newAddress: named?.now?.address ?? null,
    label: node?.label || null,
    slot: node?.slot?.name ?? null,
    message,
    affected: members.map(({ old, now }) => ({
      label: (old ?? now)?.label ?? "",
      address: old?.address ?? null,
      newAddress: now?.address ?? null,
    })),
  };
}

/** Undefined for what is only a matter of coverage. */
export function wordChange(change: RawChange): Change | undefined {
  const [kind, wording] = WORDINGS[change.type] ?? [];
  if (!kind || !wording) return undefined;
  // A card is named after the function that matters, not after its audio or its bridge.
  const matters = ({ old, now }: Counterparts): boolean => Boolean((old ?? now)?.matters);
  const named = change.members.find(matters) ?? change.members[0];
  const members = [named, ...change.members.filter((member) => member !== named)] as Members;
  const isLink = kind === "link-width" || kind === "link-speed";
  const device = isLink ? { old: named.old?.cardDevice, now: named.now?.cardDevice } : named;
  return createChange(
    kind,
    change.severity,
    capitalized(wording(members, change)),
    isLink ? [device] : members,
    device,
  );
}
