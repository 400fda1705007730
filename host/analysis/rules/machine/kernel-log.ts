import type { Machine, MachineNode } from "../../../core/machine.js";
import { distinct, groupBy } from "../../../model/collections.js";
import type { KernelLog, LoggedEvent } from "../../../model/events.js";
import { worstFirst } from "../../../model/severity.js";
import type { Severity } from "../../../snapshot/generated/common.js";
import { mentionWithLoad } from "../../../wording/devices.js";
import { formatLink } from "../../../wording/units.js";
import { listOf } from "../../../wording/words.js";
import { defineRule } from "../rule.js";

interface Verdict {
  severity: Severity;
  words: string;
}

const range = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, at) => first + at);

/** By the numbers of the driver's nverror.h. One that is not here is a warning. */
const XIDS: [codes: number[], severity: Severity, meaning: string][] = [
  [[8, 11, 13, 25, 31, 32, 43, 45, 68, 69, 109, 137], "info", "usually an application's fault"],
  [[48, 64, 95, 140], "error", "memory error"],
  [[63, 92, 94], "warning", "contained memory error"],
  [[61, 62], "error", "its microcontroller stopped"],
  [[119, 120], "error", "its GSP failed"],
  [[74, 136, ...range(144, 150), 155], "error", "NVLink error"],
  [[143], "error", "it failed to start"],
  [[154], "error", "it needs recovery"],
];
const GRADES = { fatal: "error", "non-fatal": "warning", corrected: "warning" } as const;

function judgeLimit({ limit }: LoggedEvent, node: MachineNode | undefined, isGuest: boolean): Verdict | undefined {
  // A hypervisor makes up its links, a GPU boots at idle speed, and the link rules know the link as it is now.
  const mayIdle = limit?.speed === 1 && limit.width >= limit.ownWidth;
  if (!limit || isGuest || mayIdle || node?.link || (node?.isPositioned && !node.matters)) return undefined;
  const [link, own] = [
    formatLink(limit.speed ?? null, limit.width),
    formatLink(limit.ownSpeed ?? null, limit.ownWidth),
  ];
  return {
    severity: "info",
    words: `held at boot to ${link} by the link at ${limit.address}, though it can do ${own}`,
  };
}

/** Undefined where it is no fault, or another rule tells it. */
function judge(event: LoggedEvent, node: MachineNode | undefined, isGuest: boolean): Verdict | undefined {
  const { kind, code, grade, isPast } = event;
  switch (kind) {
    case "xid": {
      const [, severity = "warning", meaning] = XIDS.find(([codes]) => codes.includes(code as number)) ?? [];
      const details = [grade, meaning].filter(Boolean).join(" ");
      return {
        severity: grade === "non-fatal" ? "warning" : severity,
        words: `Xid ${code}${details && ` (${details})`}`,
      };
    }
    case "sxid":
      return { severity: grade === "fatal" ? "error" : "info", words: `SXid ${code} (${grade})` };
    case "off-bus":
      return node?.isLost
        ? undefined
        : { severity: "error", words: `fallen off the bus${code ? ` (Xid ${code})` : ""}` };
    case "no-start":
      // The driver tries again each time that the device is opened.
      return {
        severity: node?.isLive && node.isSeenWith("listsAll") ? "warning" : "error",
        words: "its driver failed to start it",
      };
    case "aer": {
      const { fatal, nonFatal, correctable } = node?.part.errors ?? {};
      const isCounted =
        grade === "corrected" ? correctable !== undefined : !isPast && (grade === "fatal" ? fatal : nonFatal);
      const isBystander = grade !== "fatal" && node?.isPositioned && !node.matters;
      return !grade || isCounted || isBystander
        ? undefined
        : { severity: GRADES[grade], words: `a ${grade} PCIe error` };
    }
    case "link-down":
      return { severity: "warning", words: "its slot's link went down" };
    case "limited":
      return isPast ? undefined : judgeLimit(event, node, isGuest);
  }
}

/** What a restart may have cured is a warning, unless it came back after one. */
function withAge({ isPast, runs }: LoggedEvent, { severity, words }: Verdict): Verdict {
  if (severity === "info") return { severity, words };
  if (runs > 1) return { severity, words: `${words}, again after a restart` };
  return isPast ? { severity: "warning", words: `${words}, before the last restart` } : { severity, words };
}

function eventsOf(machine: Machine): { logs: KernelLog[]; nodes: Map<string, MachineNode> } {
  const logs = machine.readings.flatMap(({ facts }) => facts.log ?? []);
  const named = (logs.some(({ events }) => events.length > 0) ? machine.nodes : []).flatMap((node) =>
    node.origins.flatMap(({ reading, part }) => (reading.facts.log ? [[part.id, node] as const] : [])),
  );
  return { logs, nodes: new Map(named) };
}

export const kernelLogRule = defineRule({
  name: "kernel-log",
  scope: "machine",
  text: {
    finds:
      'What the kernel logged against a device: a GPU off the bus or that failed to start, a hardware Xid, an SXid, a PCIe error, a slot\'s link going down, or "limited by".',
    severity:
      "error if fatal, and since the last restart or again after one; else warning; info for a link that limits a device, and a non-fatal SXid",
    needs: "the kernel's log from its start (collect as root, or dmesg)",
    spares:
      "Boot notices, the Xids that applications cause, a guest's made-up links, and what device-lost, pcie-errors and the link rules already judge.",
    cost: "Jobs on the device fail or run slowly, or have done so.",
    remedy:
      "After an Xid, look it up in NVIDIA's catalogue and reset the GPU. If it comes back, or for a PCIe link, check the card, its riser and its slot.",
  },
  run({ machine }, out) {
    const { logs, nodes } = eventsOf(machine);
    if (logs.some(({ isWhole }) => isWhole)) out.fine();
    else out.unchecked(undefined);
    const isGuest = machine.wiringHidden || logs.some((log) => log.isGuest);
    for (const [address, events] of groupBy(
      logs.flatMap((log) => log.events),
      (event) => event.address,
    )) {
      const node = nodes.get(address);
      const verdicts = events.flatMap((event) => {
        const verdict = judge(event, node, isGuest);
        return verdict ? { ...withAge(event, verdict), event } : [];
      });
      const isApplication = ({ event, severity }: (typeof verdicts)[number]): boolean =>
        event.kind === "xid" && severity === "info";
      const faults = verdicts.filter((one) => !isApplication(one)).sort(worstFirst);
      if (faults.length === 0) continue;
      const words = distinct(faults.map((fault) => fault.words)).slice(0, 12);
      const others = distinct(verdicts.filter(isApplication).map(({ event }) => `${event.code}`));
      const also = others.length > 0 ? `; also Xid ${listOf(others)}, which applications cause too` : "";
      const who = node && (node.isImportant || node.isPositioned) ? mentionWithLoad(node) : `the device at ${address}`;
      out.fault({
        severity: faults[0].severity,
        nodes: node ? [node] : [],
        evidence: [words],
        expected: "nothing logged",
        seen: faults[0].words,
        say: `${who}, in the kernel log: ${words.join("; ")}${also}`,
      });
    }
  },
});
