// What the rules of a policy's expectations share.

import type { Machine, MachineNode } from "../../../core/machine.js";
import { groupBy } from "../../../model/collections.js";
import type { Severity } from "../../../snapshot/generated/common.js";
import type { Expectation } from "../../../snapshot/generated/policy.js";
import type { Switched } from "../devices.js";
import type { MachineRule, Outcomes } from "../rule.js";
import { describeSelector } from "../selectors.js";

/** Runs `hold` on each expectation that has this key and selects some device. */
export function expecting<Key extends keyof Expectation>(
  key: Key,
  hold: (devices: MachineNode[], wanted: NonNullable<Expectation[Key]>, out: Outcomes, machine: Machine) => void,
): NonNullable<MachineRule["run"]> {
  return ({ machine, expected }, out) => {
    for (const expectation of expected) {
      const { selected, count, devices, [key]: wanted } = expectation;
      if (wanted === undefined) continue;
      if (selected.length > 0) {
        out.fine();
        hold(selected, wanted as NonNullable<Expectation[Key]>, out, machine);
      } else if (count !== 0) out.unchecked(undefined, `no device has ${describeSelector(devices)}`);
    }
  };
}

export function fail(out: Outcomes, say: string, nodes: MachineNode[], severity: Severity = "error"): void {
  out.fault({ severity, nodes, say });
}

export function cannotTell(out: Outcomes, nodes: MachineNode[], what: string): void {
  for (const node of nodes) out.unchecked(node, `${what} is not known`);
}

/** Holds each of some nodes to a policy's `on` or `off`. */
export function expectingState(
  key: "acs" | "iommu",
  title: string,
  nodesOf: (machine: Machine) => MachineNode[],
  read: (node: MachineNode) => Switched,
): NonNullable<MachineRule["run"]> {
  return ({ machine, policy }, out) => {
    const expected = policy.system?.[key];
    if (!expected) return;
    const byState = groupBy(nodesOf(machine), read);
    if (byState.size === 0) out.unchecked(undefined, `the evidence shows nothing that ${title} bears on`);
    for (const [seen, nodes] of byState) {
      if (seen === undefined) for (const node of nodes) out.unchecked(node);
      else if (seen === expected) out.fine();
      else
        out.fault({
          severity: "error",
          nodes,
          expected,
          seen,
          say: (who) => `${title} is ${seen} for ${who}; expected ${expected}`,
        });
    }
  };
}
