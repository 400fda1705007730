import { type Case, Finding, type Outcome, RdmaPort, type Rule } from "../../../assembly/layout-check.js";
import type { Severity } from "../../snapshot/generated/common.js";
import type { Port } from "../facts.js";
import type { Machine } from "../machine.js";
import type { MachineNode } from "../node.js";
import { packDetails } from "../pack-details.js";
import { SEVERITIES } from "../severity.js";
import { createInterner, Table } from "../table.js";
import { beginJob, receiveTable, sendMachine, sendTable } from "../wasm.js";

/** `have`, `want` and `other` mean what the rule says in assembly/check. */
export interface Subject {
  node: MachineNode;
  have: number;
  want: number;
  other: number;
}

/** What one rule made of some nodes, before it is put into words. */
export interface RawFinding {
  rule: Rule;
  outcome: Outcome;
  variant: Case;
  severity: Severity;
  subjects: Subject[];
}

export function rdmaPorts({ part }: MachineNode): Port[] {
  return part.interfaces?.flatMap(({ ports }) => ports ?? []) ?? [];
}

function packPorts(machine: Machine): Table {
  const intern = createInterner();
  const rows = machine.treeOrder.flatMap((node) =>
    rdmaPorts(node).map(({ number, state, gigabits, linkLayer }) => {
      const isUp = state === undefined ? undefined : Number(state.startsWith("ACTIVE"));
      return [
        node.index,
        number,
        isUp,
        gigabits && gigabits * 1000,
        intern(linkLayer),
        Number(linkLayer === "InfiniBand"),
      ];
    }),
  );
  return Table.fromRows(RdmaPort.Columns, rows);
}

export function inspect(machine: Machine): RawFinding[] {
  const [details, ports] = [packDetails(machine, createInterner()), packPorts(machine)];
  const table = receiveTable(beginJob().check(sendMachine(machine.tables), sendTable(details), sendTable(ports)));
  const findings = new Map<number, RawFinding>();
  for (let row = 0; row < table.rows; row++) {
    const value = (column: Finding): number => table.get(column, row);
    if (value(Finding.Group) === row) {
      const severity = SEVERITIES[Math.max(value(Finding.Severity), 0)];
      findings.set(row, {
        rule: value(Finding.Rule),
        outcome: value(Finding.Outcome),
        variant: value(Finding.Case),
        severity,
        subjects: [],
      });
    }
    const node = machine.nodes[value(Finding.Node)];
    const subject = { node, have: value(Finding.Have), want: value(Finding.Want), other: value(Finding.Other) };
    if (node) findings.get(value(Finding.Group))?.subjects.push(subject);
  }
  return [...findings.values()];
}
