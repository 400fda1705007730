// The files that are open, and what has been worked out about them.

import {
  type CheckReport,
  check,
  type DiffReport,
  diff,
  InputError,
  type Machine,
  type Policy,
} from "../../api/index.js";
import { compare } from "../../core/compare.js";
import type { MachineNode } from "../../core/machine.js";
import type { Side } from "../../render/picture/marks.js";

export interface OpenFile {
  /** Its name, made unique. */
  id: string;
  host: string | null;
  time: string | null;
  /** When the file was last written. */
  modified?: number;
  /** What the fleet calls it, if it was opened from there. Empty if it was opened from the history. */
  node?: string;
}

/** What the page is looking at: a file, or one side of its comparison with an earlier one. */
export interface Subject {
  file: string;
  against?: string;
  side?: Side;
  /** The two are different machines of one model. */
  peers?: boolean;
}

export interface Compared {
  before: Machine;
  after: Machine;
  report: DiffReport;
  /** Both ways. */
  counterparts: Map<MachineNode, MachineNode>;
}

const files = new Map<string, { file: OpenFile; name: string; machine: Machine }>();
let policy: { name: string; rules: Policy } | undefined;
let checks = new WeakMap<Machine, CheckReport>();
let lastComparison: (Compared & { peers?: boolean }) | undefined;

export const openFiles = (): OpenFile[] => [...files.values()].map(({ file }) => file);
export const currentPolicy = (): typeof policy => policy;

export function setPolicy(chosen: typeof policy): void {
  [policy, checks, lastComparison] = [chosen, new WeakMap(), undefined];
}

/** Gives its id. A file that is open already is not opened twice, unless it is among those to keep `apart` from. */
export function addMachine(
  name: string,
  machine: Machine,
  details: Pick<OpenFile, "modified" | "node"> = {},
  apart: string[] = [],
): string {
  const isSame = (other: Machine): boolean => JSON.stringify(other.snapshot) === JSON.stringify(machine.snapshot);
  const known = [...files.values()].find(
    (open) =>
      open.name === name && open.file.node === details.node && !apart.includes(open.file.id) && isSame(open.machine),
  );
  if (known) return known.file.id;
  let id = name;
  for (let copy = 2; files.has(id); copy++) id = `${name} (${copy})`;
  files.set(id, { file: { id, host: machine.host, time: machine.snapshot.time, ...details }, name, machine });
  return id;
}

export function closeFiles(isClosed: (file: OpenFile) => boolean): void {
  for (const { id } of openFiles().filter(isClosed)) files.delete(id);
}

export function machineNamed(id: string): Machine {
  const open = files.get(id);
  if (!open) throw new InputError(`${id} is not open`);
  return open.machine;
}

export function shownMachine({ file, against, side }: Subject): Machine {
  return machineNamed(against !== undefined && side === "before" ? against : file);
}

export function nodeOf(subject: Subject, index: number): MachineNode {
  const node = shownMachine(subject).nodes[index];
  if (!node) throw new InputError("this file has no such device");
  return node;
}

export function findingsOf(machine: Machine): CheckReport {
  if (!checks.has(machine)) checks.set(machine, check(machine, { policy: policy?.rules }));
  return checks.get(machine) as CheckReport;
}

export function comparisonOf({ file, against, peers }: Subject): Compared | undefined {
  if (against === undefined) return undefined;
  const [before, after] = [machineNamed(against), machineNamed(file)];
  if (lastComparison?.before !== before || lastComparison.after !== after || lastComparison.peers !== peers) {
    const pairs = compare(before, after, { peers }).matched.flatMap(({ old, now }) => [
      [old, now] as const,
      [now, old] as const,
    ]);
    const report = diff(before, after, { peers, policy: policy?.rules });
    lastComparison = { before, after, peers, report, counterparts: new Map(pairs) };
  }
  return lastComparison;
}
