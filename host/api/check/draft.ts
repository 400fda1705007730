import type { Draft } from "../../core/check/index.js";
import { RULES } from "../../core/check/rules.js";
import type { MachineNode } from "../../core/node.js";
import type { Finding } from "../../snapshot/generated/check.js";

export type { Draft, Gap, Results } from "../../core/check/index.js";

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
