// The kernel's lines about PCI devices, GPUs and NVSwitches, in dmesg, a journal or a syslog, whatever stands before them.
import { normalizeAddress } from "../../model/address.js";
import type { LoggedEvent } from "../../model/events.js";
import { parseSpeed } from "../../model/link-speed.js";

/** The first line of a log that `collect` read itself. */
export const COLLECTED = "# /dev/kmsg, lines about devices";

export interface Meaning {
  address?: string;
  event?: Pick<LoggedEvent, "kind" | "code" | "grade" | "limit">;
  /** `hearsay` is an AER port's word on where an error came from, which may be wrong. */
  mark?: "boot" | "driver-start" | "guest" | "collected" | "low-power" | "hearsay" | "probe";
  driver?: string;
  uuid?: string;
  /** Words that say the same, without the process and whatever else was passed over. By default, those matched. */
  gist?: string;
}

export interface Line extends Meaning {
  gist: string;
  /** Of the whole lines that hold it. */
  start: number;
  end: number;
  /** Seconds since boot, where they are given. */
  uptime?: string;
}

const LONGEST_PREFIX = 300;
const DEVICE = String.raw`([\da-f]{4,8}:[\da-f]{2}:[\da-f]{2})`;
const FUNCTION = String.raw`([\da-f]{4,8}:[\da-f]{2}:[\da-f]{2}\.[0-7])`;
const LINK = String.raw`([\d.]{1,5} GT/s|Unknown speed)(?: PCIe)? x(\d{1,3}) link`;
const GRADE = String.raw`(Correct(?:ed|able)|Uncorrect(?:ed|able) \((?:Non-)?Fatal\))`;

function gradeOf(words = ""): LoggedEvent["grade"] {
  if (/non-?fatal/i.test(words)) return "non-fatal";
  return /fatal/i.test(words) ? "fatal" : /^correct/i.test(words) ? "corrected" : undefined;
}

/** NVIDIA's drivers leave out the function. */
const wholeAddress = (text: string): string | undefined => normalizeAddress(text.includes(".") ? text : `${text}.0`);

function xid([, address, code, rest]: string[]): Meaning {
  const [grade] = /\b(?:non-?)?fatal\b/i.exec(rest.replace(/name=[^,]*/i, "")) ?? [];
  // Xid 154 is also logged when a GPU stops needing recovery.
  const [recovered] = /to 0x0 \(None\)/i.exec(rest) ?? [];
  const event = recovered ? undefined : ({ kind: "xid", code: Number(code), grade: gradeOf(grade) } as const);
  return { address, event, driver: "nvidia", gist: `NVRM: Xid (PCI:${address}): ${code}, ${recovered ?? grade ?? ""}` };
}

function limited([, address, speed, width, at, ownSpeed, ownWidth]: string[]): Meaning {
  const [now, own] = [speed, ownSpeed].map(parseSpeed);
  const limit = {
    address: at.toLowerCase(),
    speed: now,
    width: Number(width),
    ownSpeed: own,
    ownWidth: Number(ownWidth),
  };
  return { address, event: { kind: "limited", limit } };
}

/** Each begins with fixed words, which is what makes a search of megabytes quick. A space stands for any few. */
const PATTERNS: [pattern: string, meaning: (match: string[]) => Meaning][] = [
  [String.raw`NVRM: Xid \((?:PCI:)?${DEVICE}(?:\.[0-7])?\): (\d{1,4})\b(.{0,200})`, xid],
  [
    String.raw`SXid \(PCI:${FUNCTION}\): (\d{1,6}), ((?:Non-?)?Fatal)`,
    ([, address, code, grade]) => ({ address, event: { kind: "sxid", code: Number(code), grade: gradeOf(grade) } }),
  ],
  [
    `NVRM: GPU (?:at )?${FUNCTION}:? (?:GPU )?has fallen off the bus`,
    ([, address]) => ({ address, driver: "nvidia", event: { kind: "off-bus" } }),
  ],
  [
    `NVRM: The NVIDIA GPU ${FUNCTION}[^]{0,240}?system has[^]{0,120}?fallen off the bus`,
    ([, address]) => {
      const gist = `NVRM: The NVIDIA GPU ${address} in this system has fallen off the bus`;
      return { address, driver: "nvidia", event: { kind: "off-bus" }, mark: "probe", gist };
    },
  ],
  [
    `NVRM: GPU ${FUNCTION}: RmInitAdapter failed`,
    ([, address]) => ({ address, driver: "nvidia", event: { kind: "no-start" } }),
  ],
  [
    `amdgpu ${FUNCTION}: (?:amdgpu: )?(?:(device lost from bus)|Fatal error during GPU init)`,
    ([, address, lost]) => ({ address, driver: "amdgpu", event: { kind: lost ? "off-bus" : "no-start" } }),
  ],
  [
    String.raw`NVRM: GPU at (?:PCI:)?${DEVICE}: GPU-([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})`,
    ([, address, uuid]) => ({ address, driver: "nvidia", uuid: uuid.toLowerCase() }),
  ],
  [
    String.raw`PCIe Bus Error: severity=${GRADE}(?<=(\bnvidia |\bpcieport )?${FUNCTION}: (?:AER: )?PCIe Bus Error: [^:]{0,50})`,
    ([words, grade, driver = "", address]) => {
      const event = { kind: "aer", grade: gradeOf(grade) } as const;
      return { address, driver: driver.trim().toLowerCase(), event, gist: `${driver}${address}: ${words}` };
    },
  ],
  [
    `AER: (?:Multiple )?${GRADE} error (?:message )?received(?<=${FUNCTION}: AER: [^:]{0,80})`,
    ([words, grade, address]) => {
      const event = { kind: "aer", grade: gradeOf(grade) } as const;
      return { address, driver: "pcieport", event, mark: "hearsay", gist: `pcieport ${address}: ${words}` };
    },
  ],
  [
    `pcieport ${FUNCTION}: DPC: containment event`,
    ([, address]) => ({ address, driver: "pcieport", event: { kind: "aer", grade: "fatal" } }),
  ],
  [
    String.raw`(?:pcieport|pciehp) ${FUNCTION}:(?: pciehp:|pcie\d{1,3}:) Slot\([\w-]{1,20}\): Link Down`,
    ([, address]) => ({ address, driver: "pcieport", event: { kind: "link-down" } }),
  ],
  [
    String.raw`available PCIe bandwidth, (?<=${FUNCTION}: [\d.]{1,12} Gb/s [^:]{0,40})limited by ${LINK} at ${FUNCTION} \(capable of [\d.]{1,12} Gb/s with ${LINK}\)`,
    (match) => ({ ...limited(match), gist: `pci ${match[1]}: 0 Gb/s ${match[0]}` }),
  ],
  [
    `mlx5_core ${FUNCTION}: .{0,60}?insufficient power on the PCIe slot`,
    ([, address]) => ({
      address,
      mark: "low-power",
      gist: `mlx5_core ${address}: insufficient power on the PCIe slot`,
    }),
  ],
  // The same words with nothing before them are /proc/version.
  [
    String.raw`Linux version (?<=(?:\]|kernel:|\+\d\d:?\d\d) Linux version )\d`,
    () => ({ mark: "boot", gist: "kernel: Linux version 0" }),
  ],
  ["NVRM: loading NVIDIA UNIX", () => ({ mark: "driver-start" })],
  [
    String.raw`Hypervisor detected(?<=(?:\]|kernel:|\+\d\d:?\d\d) Hypervisor detected):`,
    () => ({ mark: "guest", gist: "kernel: Hypervisor detected:" }),
  ],
  [COLLECTED, () => ({ mark: "collected" })],
];

let compiled: RegExp[] | undefined;

/** In the order of the text. */
export function findLines(text: string): Line[] {
  // A healthy machine's log, which is not worth compiling the patterns for.
  if (text.trimEnd() === COLLECTED) return [{ gist: COLLECTED, mark: "collected", start: 0, end: COLLECTED.length }];
  compiled ??= PATTERNS.map(([pattern]) => new RegExp(pattern.replaceAll(" ", "[ \\t]{1,8}"), "gi"));
  const lines = compiled.flatMap((pattern, at) =>
    Array.from(text.matchAll(pattern), (match): Line => {
      const meaning = PATTERNS[at][1](match);
      const prefix = text
        .slice(Math.max(match.index - LONGEST_PREFIX, 0), match.index)
        .split("\n")
        .at(-1) as string;
      const end = match.index + match[0].length;
      return {
        gist: match[0],
        ...meaning,
        address: meaning.address && wholeAddress(meaning.address),
        start: match.index - prefix.length,
        end: end + text.slice(end, end + LONGEST_PREFIX).split("\n", 1)[0].length,
        uptime: /\[ *(\d{1,10}\.\d{6})\]/.exec(prefix)?.[1],
      };
    }),
  );
  return lines.sort((a, b) => a.start - b.start);
}
