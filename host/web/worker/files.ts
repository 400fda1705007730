// The files that are open, and what has been worked out about them.

import { needsStream, openStream } from "../../analysis/open/stream.js";
import {
  analyze,
  type CheckReport,
  check,
  type DiffReport,
  diff,
  InputError,
  type Machine,
  open,
} from "../../api/index.js";
import { compare } from "../../core/compare.js";
import type { MachineNode } from "../../core/machine.js";
import type { Side } from "../../render/picture/marks.js";
import { naming } from "../../snapshot/errors.js";
import type { Snapshot } from "../../snapshot/generated/snapshot.js";
import { enforceLimit } from "../../snapshot/limits.js";

export interface Input {
  name: string;
  content: Blob | string;
}

export interface OpenFile {
  /** Its name, made unique. */
  id: string;
  host: string | null;
  time: string | null;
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

const machines = new Map<string, Machine>();
const checks = new WeakMap<Machine, CheckReport>();
let lastComparison: (Compared & { peers?: boolean }) | undefined;

export async function readMachine({ name, content }: Input): Promise<Machine> {
  const snapshot = typeof content === "string" ? open(content, name) : await openBlob(content, name);
  return naming(name, () => analyze(snapshot));
}

async function openBlob(blob: Blob, name: string): Promise<Snapshot> {
  const head = new Uint8Array(await blob.slice(0, 4096).arrayBuffer());
  if (needsStream(head, blob.size)) return openStream(blob.stream(), name);
  naming(name, () => enforceLimit("fileBytes", blob.size, "bytes"));
  return open(new Uint8Array(await blob.arrayBuffer()), name);
}

export function failureMessage(name: string, error: unknown): string {
  return error instanceof InputError ? error.message : `${name}: could not be read (${(error as Error).message})`;
}

export function addMachine(name: string, machine: Machine): OpenFile {
  let id = name;
  for (let copy = 2; machines.has(id); copy++) id = `${name} (${copy})`;
  machines.set(id, machine);
  return { id, host: machine.host, time: machine.snapshot.time };
}

export function isStillOpen(file: OpenFile | undefined): boolean {
  return file !== undefined && machines.has(file.id);
}

export function closeFile(id: string): void {
  machines.delete(id);
}

export function machineNamed(id: string): Machine {
  const machine = machines.get(id);
  if (!machine) throw new InputError(`${id} is not open`);
  return machine;
}

export function shownMachine({ file, against, side }: Subject): Machine {
  return machineNamed(against !== undefined && side === "before" ? against : file);
}

export function findingsOf(machine: Machine): CheckReport {
  if (!checks.has(machine)) checks.set(machine, check(machine));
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
    lastComparison = { before, after, peers, report: diff(before, after, { peers }), counterparts: new Map(pairs) };
  }
  return lastComparison;
}
