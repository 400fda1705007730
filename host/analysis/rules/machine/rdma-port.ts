import { groupBy } from "../../../model/collections.js";
import { isUp } from "../../../model/ports.js";
import type { Severity } from "../../../snapshot/generated/common.js";
import { listOf } from "../../../wording/words.js";
import type { RolePort } from "../rdma-roles.js";
import { portName, rolePorts } from "../rdma-roles.js";
import type { Outcomes } from "../rule.js";
import { defineRule } from "../rule.js";

function checkRole(ports: RolePort[], out: Outcomes): void {
  const up = ports.filter(isUp);
  const down = ports.filter((port) => !isUp(port));
  const fault = (severity: Severity, faulty: RolePort[], evidence: unknown, say: string): void =>
    out.fault({
      severity,
      nodes: faulty.map(({ node }) => node),
      evidence: faulty.map(() => evidence),
      say: `RDMA ${say}`,
    });
  if (down.length > 0 && (up.length >= down.length || down[0].isRail)) {
    const told = down.map(
      (port) => `${portName(port)} is ${[port.state, port.physicalState].filter(Boolean).join(", ")}`,
    );
    const isSure = up.length > down.length && (down[0].isRail || ports.length > 3);
    fault(
      isSure ? "error" : "warning",
      down,
      `${up.length} up`,
      `${listOf(told)}; ${up.length} of the ${ports.length} ports of this role are up`,
    );
  } else out.fine();
  const byRate = groupBy(
    up.filter(({ gigabits }) => gigabits),
    ({ gigabits }) => gigabits as number,
  );
  const fastest = Math.max(...byRate.keys());
  for (const [rate, slow] of byRate) {
    const isOutvoted = 2 * (byRate.get(fastest) as RolePort[]).length > up.length;
    if (rate < fastest)
      fault(
        isOutvoted ? "error" : "warning",
        slow,
        rate,
        `${listOf(slow.map(portName))}: ${rate} Gb/s, where others of this role run at ${fastest} Gb/s`,
      );
  }
}

export const rdmaPortRule = defineRule({
  name: "rdma-port",
  scope: "machine",
  text: {
    finds:
      "An RDMA port that is down, or slower than others of its role (the same port of the same model, network and nearness to accelerators). With a baseline, also one that was up or faster.",
    severity: "error when most of its role are better, or it was in this machine's baseline; else warning",
    needs: "the state of each RDMA port (sysfs, with the driver loaded)",
    spares: "Uncabled second ports, management NICs, and the functions that manage NVSwitches.",
    cost: "Collectives across nodes stall, or run at this port's pace.",
    remedy: "Check the cable, the transceiver, the switch port and the subnet manager.",
  },
  run({ machine }, out) {
    const ports = rolePorts(machine);
    const known = new Set(ports.map(({ node }) => node));
    for (const node of machine.devices) if (node.isRdmaNic && !known.has(node)) out.unchecked(node);
    for (const role of groupBy(ports, ({ role, linkLayer }) => `${role} ${linkLayer}`).values()) checkRole(role, out);
  },
});
