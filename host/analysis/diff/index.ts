import { type Comparison, compare } from "../../core/compare.js";
import { worstFirst } from "../../model/severity.js";
import type { Change, DiffReport } from "../../snapshot/generated/diff.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { attributeChanges, coverage, portChanges, renumbering, sameDevices } from "./asides.js";
import { createChange, wordChange } from "./wording.js";

export interface DiffOptions {
  /** The two are different machines of one model: serials, fabric ids and bus numbers are not compared. */
  peers?: boolean;
}

const OTHER_KEY = "The two were not redacted with one key, so serials, fabric ids and bus numbers are not compared.";

export function listChanges(comparison: Comparison, peers: boolean): Change[] {
  return [
    ...comparison.changes.flatMap((change) => wordChange(change) ?? []),
    ...attributeChanges(comparison),
    ...portChanges(sameDevices(comparison)),
    ...(peers ? [] : renumbering(comparison)),
    ...coverage(comparison),
  ].sort(worstFirst);
}

/** What changed between two snapshots, worst first. */
export function diff(before: MachineInput, after: MachineInput, { peers = false }: DiffOptions = {}): DiffReport {
  const [old, now] = [analyze(before), analyze(after)];
  const otherKey = !peers && old.snapshot.context.redacted !== now.snapshot.context.redacted;
  const changes = listChanges(compare(old, now, { peers: peers || otherKey }), peers || otherKey);
  return { changes: otherKey ? [...changes, createChange("coverage", "info", OTHER_KEY, [])] : changes };
}
