// What a policy makes of the findings.

import type { Machine, MachineNode } from "../../core/machine.js";
import type { Waiver } from "../../snapshot/generated/policy.js";
import { NETWORK_RULES } from "../rules/index.js";
import type { OwnPolicy } from "../rules/rule.js";
import type { Draft } from "../rules/run.js";
import { describeSelector, isSelected } from "../rules/selectors.js";

/** A finding on a port or a switch is waived by naming it, or any device below it. */
function covers({ devices }: Waiver, node: MachineNode): boolean {
  return !devices || node.subtree.some((below) => isSelected(below, devices));
}

/** Why a finding is waived, if each of its devices is, by one waiver or another. */
function waivedBecause(waivers: Waiver[], { rule, nodes }: Pick<Draft, "rule" | "nodes">): string | undefined {
  const own = waivers.filter((waiver) => waiver.rule === rule);
  if (nodes.length === 0) return own.find(({ devices }) => !devices)?.reason;
  const reasons = nodes.map((node) => own.find((waiver) => covers(waiver, node))?.reason);
  return reasons.includes(undefined) ? undefined : [...new Set(reasons)].join("; ");
}

export function idleWaivers(waivers: Waiver[], machines: Machine[]): Draft[] {
  return waivers.flatMap(({ rule, devices }): Draft[] => {
    // A waiver for a network's rule may name a switch, or another host's port.
    if (NETWORK_RULES.some(({ name }) => name === rule)) return [];
    if (!devices || machines.some(({ nodes }) => nodes.some((node) => isSelected(node, devices)))) return [];
    const message = `The selector "${describeSelector(devices)}" of the waiver for ${rule} matches no device`;
    return [{ rule: "policy", severity: "error", message, nodes: [] }];
  });
}

/** The finding with the policy's severity, and why it is waived if it is. Undefined if its rule is off. */
export function weigh<Found extends Pick<Draft, "rule" | "severity" | "nodes">>(
  found: Found,
  { severity = {}, waive = [] }: OwnPolicy,
): { draft: Found; reason?: string } | undefined {
  const own = severity[found.rule] ?? found.severity;
  return own === "off" ? undefined : { draft: { ...found, severity: own }, reason: waivedBecause(waive, found) };
}
