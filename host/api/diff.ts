import { attributeChanges, coverage, renumbering } from "../core/diff/asides.js";
import { type Comparison, compare } from "../core/diff/compare.js";
import { wordChange } from "../core/diff/wording.js";
import { worstFirst } from "../core/severity.js";
import type { Change, DiffReport } from "../snapshot/generated/diff.js";
import { analyze, type MachineInput } from "./analyze.js";

export interface DiffOptions {
  /** The two are different machines of one model: serials, fabric ids and bus numbers are not compared. */
  peers?: boolean;
}

export function listChanges(comparison: Comparison, peers: boolean): Change[] {
  return [
    ...comparison.changes.flatMap((change) => wordChange(change) ?? []),
    ...attributeChanges(comparison),
    ...(peers ? [] : renumbering(comparison)),
    ...coverage(comparison),
  ].sort(worstFirst);
}

/** What changed between two snapshots, worst first. */
export function diff(before: MachineInput, after: MachineInput, { peers = false }: DiffOptions = {}): DiffReport {
  return { changes: listChanges(compare(analyze(before), analyze(after), { peers }), peers) };
}
