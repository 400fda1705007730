// What the side panel shows.

import { nodeEvidence } from "../../analysis/evidence/index.js";
import { deviceNames } from "../../analysis/find-device.js";
import { pathBetween } from "../../analysis/path.js";
import { nodeNotes } from "../../analysis/summaries.js";
import {
  type CheckReport,
  type DiffReport,
  describe,
  type EvidenceReport,
  matrix,
  type PathReport,
  type ShowReport,
  serializeSnapshot,
} from "../../api/index.js";
import type { MachineNode } from "../../core/machine.js";
import { groupBy } from "../../model/collections.js";
import { changedNodes, nodeAt, type Side } from "../../render/picture/marks.js";
import { InputError } from "../../snapshot/errors.js";
import { brief, noun } from "../../wording/words.js";
import { comparisonOf, findingsOf, type Subject, shownMachine } from "./files.js";
import type { DeviceSet } from "./matrix.js";

export interface Overview extends Omit<ShowReport, "nodes"> {
  inventory: { count: number; noun: string; name: string; node: number }[];
}

/** A finding or change, and where its device is. */
export type Located<T> = T & { node?: number; side?: Side };
export type Findings = Omit<CheckReport, "findings"> & { findings: Located<CheckReport["findings"][number]>[] };
export type Changes = Located<DiffReport["changes"][number]>[];

export interface Details extends EvidenceReport {
  title: string;
  notes: string[];
  findings: Findings["findings"];
  changes: Changes;
  /** The ports above it that the picture leaves out. */
  above: { node: number; title: string }[];
}

export interface Match {
  node: number;
  title: string;
  detail: string;
}

const MOST_MATCHES = 12;

function nodeOf(subject: Subject, index: number): MachineNode {
  const node = shownMachine(subject).nodes[index];
  if (!node) throw new InputError("this file has no such device");
  return node;
}

export function overview(subject: Subject): Overview {
  const machine = shownMachine(subject);
  const devices = machine.treeOrder
    .filter((node) => node.isEndpoint && node.matters)
    .sort((a, b) => +b.isAccelerator - +a.isAccelerator || +(b.kind === "nic") - +(a.kind === "nic"));
  const inventory = [...groupBy(devices, (node) => `${noun(node)} ${node.name}`).values()].map((alike) => {
    const [first] = alike;
    return { count: alike.length, noun: noun(first), name: first.name, node: first.index };
  });
  const { nodes: _nodes, ...summary } = describe(machine);
  return { ...summary, inventory };
}

export function findings(subject: Subject): Findings {
  const machine = shownMachine(subject);
  const report = findingsOf(machine);
  return {
    ...report,
    findings: report.findings.map((one) => ({ ...one, node: nodeAt(machine, one.address, one.label)?.index })),
  };
}

export function changes(subject: Subject): Changes {
  const comparison = comparisonOf(subject);
  if (!comparison) return [];
  return comparison.report.changes.map((change) => {
    const [now] = changedNodes(comparison.after, change, "after");
    const [old] = changedNodes(comparison.before, change, "before");
    return { ...change, node: (now ?? old)?.index, side: now ? "after" : "before" };
  });
}

export function details(subject: Subject, index: number): Details {
  const node = nodeOf(subject, index);
  const above: MachineNode[] = [];
  for (let next = node.parent; next; next = next.parent) above.push(next);
  // The picture marks a device for what is wrong with its port too.
  const own = [node, ...(node.parent?.role.endsWith("-port") ? [node.parent] : [])];
  return {
    ...nodeEvidence(node),
    title: brief(node),
    notes: nodeNotes(node),
    findings: findings(subject).findings.filter((one) => own.some(({ index }) => index === one.node)),
    changes: changes(subject).filter((one) =>
      changedNodes(node.machine, one, subject.side ?? "after").some((changed) => own.includes(changed)),
    ),
    above: above.map((one) => ({ node: one.index, title: brief(one) })),
  };
}

export function path(subject: Subject, from: number, to: number): PathReport {
  return pathBetween(nodeOf(subject, from), nodeOf(subject, to));
}

/** Whole names first, then parts of names; devices that matter before the rest. */
export function search(subject: Subject, text: string): Match[] {
  const wanted = text
    .trim()
    .toLowerCase()
    .replace(/^slot[\s:=]*/, "slot ");
  if (!wanted) return [];
  const found = shownMachine(subject).treeOrder.flatMap((node) => {
    const slots = node.role.endsWith("-port")
      ? []
      : (node.slot?.claims ?? []).flatMap(({ name }) => [name, `slot ${name}`]);
    const others = [...slots, node.name, noun(node), node.part.driver, ...Object.values(node.serials)];
    const names = [...deviceNames(node), ...others.flatMap((name) => name?.toLowerCase() ?? [])];
    const name = names.find((one) => one === wanted) ?? names.find((one) => one.includes(wanted));
    return name === undefined
      ? []
      : { node, name, rank: (name === wanted ? 0 : 4) + (node.matters ? 0 : 2) + (node.isEndpoint ? 0 : 1) };
  });
  return found
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_MATCHES)
    .map(({ node, name }) => {
      const known = [node.name, node.slot && `slot ${node.slot.name}`, node.label && node.address]
        .filter(Boolean)
        .join(" · ");
      const isShown = `${brief(node)} ${known}`.toLowerCase().includes(name);
      return { node: node.index, title: brief(node), detail: isShown ? known : `${name} · ${known}` };
    });
}

/** The same text that the command of this name prints as JSON. */
export function reportFile(
  subject: Subject,
  command: "matrix" | "check" | "diff" | "import",
  devices?: DeviceSet,
): string {
  const machine = shownMachine(subject);
  if (command === "import") return serializeSnapshot(machine.snapshot);
  const report = {
    matrix: () => matrix(machine, { devices }),
    check: () => findingsOf(machine),
    diff: () => comparisonOf(subject)?.report,
  };
  return `${JSON.stringify(report[command](), null, 2)}\n`;
}
