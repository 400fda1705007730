import { Case, CoreRule, Finding, Outcome } from "../../assembly/layout-check.js";
import type { Severity } from "../snapshot/generated/common.js";
import { SEVERITY_NAMES } from "./codes.js";
import type { Machine, MachineNode } from "./machine.js";
import { packDetails } from "./pack-details.js";
import { beginJob, receiveTable, sendMachine, sendTable } from "./wasm.js";

export { Case, CoreRule, Outcome };

/** `have` and `want` mean what the rule says in assembly/check. */
export interface Measure {
  node: MachineNode;
  have: number;
  want: number;
  other: MachineNode;
}

/** What one rule made of some nodes, before it is put into words. */
export interface RawFinding {
  rule: CoreRule;
  outcome: Outcome;
  variant: Case;
  severity: Severity;
  subjects: Measure[];
}

export function inspect(machine: Machine): RawFinding[] {
  const table = receiveTable(beginJob().check(sendMachine(machine.tables), sendTable(packDetails(machine))));
  const findings = new Map<number, RawFinding>();
  for (let row = 0; row < table.rows; row++) {
    const value = (column: Finding): number => table.get(column, row);
    if (value(Finding.Group) === row) {
      const severity = SEVERITY_NAMES[Math.max(value(Finding.Severity), 0)];
      findings.set(row, {
        rule: value(Finding.Rule),
        outcome: value(Finding.Outcome),
        variant: value(Finding.Case),
        severity,
        subjects: [],
      });
    }
    const node = machine.nodes[value(Finding.Node)];
    const subject = {
      node,
      have: value(Finding.Have),
      want: value(Finding.Want),
      other: machine.nodes[value(Finding.Other)],
    };
    if (node) findings.get(value(Finding.Group))?.subjects.push(subject);
  }
  return [...findings.values()];
}
