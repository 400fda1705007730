import { RULES, type RuleName } from "../../core/check/rules.js";
import type { MachineNode } from "../../core/node.js";
import type { Finding } from "../../snapshot/generated/check.js";
import type { Severity } from "../../snapshot/generated/common.js";

/** A finding while a baseline and a policy may still act on it. */
export interface Draft {
  rule: RuleName;
  severity: Severity;
  message: string;
  /** What it is about, the one that it is filed under first. What is missing belongs to the baseline. */
  nodes: MachineNode[];
  /** For each node, what a baseline must show too for a warning to be taken as normal. */
  evidence?: string[];
}

export interface Gap {
  rule: RuleName;
  reason: string;
}

/** What one stage of the check adds. */
export interface Results {
  drafts: Draft[];
  gaps: Gap[];
  /** Rules that found something fine. */
  ran: RuleName[];
}

export function toFinding({ rule, severity, message, nodes }: Draft): Finding {
  const device: MachineNode | undefined = nodes[0];
  const { cost, remedy } = RULES[rule];
  return {
    rule,
    severity,
    address: device?.address ?? null,
    label: device?.label || null,
    slot: device?.slot?.name ?? null,
    message,
    cost,
    remedy,
    affected: nodes.map(({ label, address }) => ({ label, address })),
  };
}
