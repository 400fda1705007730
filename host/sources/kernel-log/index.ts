// A kernel's log: what `collect` reads as root, or dmesg, a journal or a syslog, alone or within a bug report.
import type { Cite } from "../../model/citations.js";
import { distinct, groupBy } from "../../model/collections.js";
import type { LoggedEvent } from "../../model/events.js";
import type { Facts, Part } from "../../model/facts.js";
import { AMD, NVIDIA } from "../../model/vendors.js";

import { textModule } from "../text/module.js";
import type { Span } from "../text/spans.js";
import { findLines, type Line } from "./lines.js";

const NVSWITCH_CLASS = 0x068000;
const [OFF_THE_BUS, MOST_CITED] = [79, 20];

/** An event is past once the machine has started again, or for a GPU's own report, its driver. */
function readEvents(lines: Line[]): LoggedEvent[] {
  const hasDetails = new Set(lines.flatMap(({ event, mark }) => (event?.kind === "aer" && !mark ? event.grade : [])));
  const runs = { machine: 0, driver: 0 };
  const told = lines.flatMap(({ address, event, mark, driver, uptime }) => {
    if (mark === "boot") runs.machine++;
    if (mark === "boot" || mark === "driver-start") runs.driver++;
    if (!event || !address || (mark === "hearsay" && hasDetails.has(event.grade))) return [];
    // A probe comes before the driver's first word.
    const clock = driver === "nvidia" && event.kind !== "aer" && mark !== "probe" ? "driver" : "machine";
    const said = event.code === OFF_THE_BUS && event.kind === "xid" ? { ...event, kind: "off-bus" as const } : event;
    return { event: { ...said, address }, clock, run: runs[clock], uptime } as const;
  });
  const alike = groupBy(told, ({ event: { address, kind, code, grade } }) =>
    kind === "off-bus" ? `${address} ${kind}` : `${address} ${kind} ${code} ${grade}`,
  );
  return [...alike.values()].map((all) => {
    // A bug report repeats a line in several sections, and only its time since boot shows that it is the same.
    const runOf = new Map(all.flatMap(({ uptime, run }) => (uptime ? [[uptime, run]] : [])));
    return {
      ...Object.assign({}, ...all.slice(-MOST_CITED).map(({ event }) => event)),
      isPast: all.every(({ clock, run }) => run < runs[clock]),
      runs: new Set(runOf.values()).size || 1,
    };
  });
}

function toPart(address: string, lines: Line[]): Part {
  const part: Part = { id: address, type: "device", address, kind: "other" };
  if (lines.some(({ event }) => event?.kind === "sxid"))
    return { ...part, kind: undefined, vendor: NVIDIA.id, classCode: NVSWITCH_CLASS };
  if (lines.some(({ driver }) => driver === "amdgpu")) return { ...part, kind: "gpu", vendor: AMD.id };
  if (!lines.some(({ driver }) => driver === "nvidia")) return part;
  const uuid = lines.findLast((line) => line.uuid)?.uuid;
  return { ...part, kind: "gpu", vendor: NVIDIA.id, serials: uuid ? { uuid } : undefined };
}

/** Where each of these lies in the text. They must be in its order. */
function spansOf(text: string, lines: Line[]): Span[] {
  const breaks = (from: number, to: number): number => text.slice(from, to).split("\n").length - 1;
  let [first, counted] = [0, 0];
  return lines.map(({ start, end }) => {
    first += breaks(counted, start);
    counted = start;
    return [first, first + breaks(start, end)];
  });
}

function citeLines(text: string, devices: Map<string, Line[]>, cite: Cite): void {
  const cited = [...devices.values()].flatMap((lines) => lines.slice(-MOST_CITED)).sort((a, b) => a.start - b.start);
  for (const [at, [first]] of spansOf(text, cited).entries()) {
    const { address, start, end, uuid } = cited[at];
    cite(address as string, uuid ? ["serials", "address"] : ["address", "ids"], first + 1, text.slice(start, end));
  }
}

function read(text: string, cite?: Cite): Facts {
  const lines = findLines(text);
  const has = (wanted: Line["mark"]): boolean => lines.some(({ mark }) => mark === wanted);
  const devices = groupBy(
    lines.filter(({ address, event, uuid }) => address && (event || uuid)),
    ({ address }) => address as string,
  );
  if (cite) citeLines(text, devices, cite);
  const lowOnPower = distinct(lines.flatMap(({ mark, address }) => (mark === "low-power" && address) || []));
  return {
    parts: [...devices].map(([address, own]) => toPart(address, own)),
    lists: "some",
    log: { events: readEvents(lines), isWhole: has("boot") || has("collected"), isGuest: has("guest") },
    notices:
      lowOnPower.length > 0
        ? [
            `NICs logged that their slots declare too little power, which is only a hint: ${lowOnPower.slice(0, 16).join(", ")}`,
          ]
        : [],
  };
}

export const kernelLog = textModule({
  kind: "kernel-log",
  title: "a kernel log (dmesg, journal or syslog)",

  savedAs: /dmesg$|journalctl_--no-pager(_--catalog)?_--boot$/,
  rank: "imported",
  traits: { onlyMentions: true },
  recognise: (text) => findLines(text).length > 0,
  find(lines) {
    const text = lines.join("\n");
    return spansOf(text, findLines(text));
  },
  read,
  redact: (text, redactor) =>
    findLines(text)
      .map(({ uptime, gist }) => `${uptime ? `[${uptime}] ` : ""}${redactor.shapes(gist)}\n`)
      .join(""),
});
