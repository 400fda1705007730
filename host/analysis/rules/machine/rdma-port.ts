import { groupBy } from "../../../model/collections.js";
import { isUp } from "../../../model/ports.js";
import { listOf } from "../../../wording/words.js";
import type { RolePort } from "../rdma-roles.js";
import { portName, rolePorts } from "../rdma-roles.js";
import type { Outcomes } from "../rule.js";
import { defineRule } from "../rule.js";

function fault(out: Outcomes, isSure: boolean, ports: RolePort[], expected: string, seen: string, say: string): void {
  const nodes = ports.map(({ node }) => node);
  out.fault({
    severity: isSure ? "error" : "warning",
    nodes,
    evidence: ports.map(() => seen),
    expected,
    seen,
    say: `RDMA ${say}`,
  });
}

/** `isCutOff` if no RDMA port of the node is up. */
function checkStates(ports: RolePort[], isCutOff: boolean, out: Outcomes): void {
  const down = ports.filter((port) => !isUp(port));
  const up = ports.length - down.length;
  const [{ isRail, linkLayer, number }] = ports;
  const wasCabled = isRail || up >= down.length || (isCutOff && linkLayer === "InfiniBand" && number === 1);
  if (down.length === 0 || !wasCabled) {
    out.fine();
    return;
  }
  const told = down.map(
    (port) => `${portName(port)} is ${[port.state, port.physicalState].filter(Boolean).join(", ")}`,
  );
  // Small nodes are often cabled in part, and a file without physical states cannot show a port that was turned off.
  const isSure = isRail
    ? isCutOff || ports.length > (down[0].physicalState ? 2 : 4)
    : up > down.length && ports.length > 3;
  fault(
    out,
    isSure,
    down,
    "ACTIVE",
    `${down[0].state}`,
    `${listOf(told)}; ${up} of the ${ports.length} ports of this role are up`,
  );
}

function checkRates(up: RolePort[], out: Outcomes): void {
  const byRate = groupBy(
    up.filter(({ gigabits }) => gigabits),
    ({ gigabits }) => gigabits as number,
  );
  const fastest = Math.max(...byRate.keys());
  for (const [rate, slow] of byRate) {
    const isSure = up[0].isRail ? up.length > 2 : 2 * (byRate.get(fastest) as RolePort[]).length > up.length;
    const say = `${listOf(slow.map(portName))}: ${rate} Gb/s, where others of this role run at ${fastest} Gb/s`;
    if (rate < fastest) fault(out, isSure, slow, `${fastest} Gb/s`, `${rate} Gb/s`, say);
  }
}

/** Storage NICs in Ethernet mode stand beside a full set of rails. A rail in that mode leaves its accelerators one short. */
function findWrongLayers(ports: RolePort[]): RolePort[] {
  const isInfiniBand = ({ linkLayer }: RolePort): boolean => linkLayer === "InfiniBand";
  const groups = [...groupBy(ports, ({ serves }) => serves).values()];
  const most = Math.max(...groups.map((group) => group.filter(isInfiniBand).length));
  if (ports.length < 3 || !ports.some((port) => port.isRail && isInfiniBand(port))) return [];
  return groups.flatMap((group) =>
    group.filter(({ linkLayer }) => linkLayer === "Ethernet").slice(0, most - group.filter(isInfiniBand).length),
  );
}

export const rdmaPortRule = defineRule({
  name: "rdma-port",
  scope: "machine",
  text: {
    finds:
      "An RDMA port that is down, slower than others of its role (the same port of the same model, equally near to accelerators), or in Ethernet mode among InfiniBand rails. With a baseline, also one that was up or faster.",
    severity:
      "error for one of three or more rails (five in a file that lacks physical states), when no port is up, when most of its role are better, or when it was better in this machine's baseline; else warning",
    needs: "the state of each RDMA port (sysfs, with the driver loaded)",
    spares: "Uncabled second ports, management NICs, and the functions that manage NVSwitches.",
    cost: "Collectives across nodes stall, or run at this port's pace.",
    remedy: "Check the cable, the transceiver, the switch port and the subnet manager; `mlxconfig` sets the link type.",
  },
  run({ machine }, out) {
    const ports = rolePorts(machine);
    const known = new Set(ports.map(({ node }) => node));
    for (const node of machine.devices) if (node.isRdmaNic && !known.has(node)) out.unchecked(node);
    const isCutOff = !ports.some(isUp);
    for (const role of groupBy(ports, (port) => port.role).values()) {
      const wrong = findWrongLayers(role);
      if (wrong.length > 0) {
        const say = `${listOf(wrong.map(portName))}: in Ethernet mode, where others of this role are InfiniBand`;
        fault(out, wrong[0].isRail, wrong, "InfiniBand", "Ethernet", say);
      }
      for (const network of groupBy(
        role.filter((port) => !wrong.includes(port)),
        ({ linkLayer }) => linkLayer,
      ).values()) {
        checkStates(network, isCutOff, out);
        checkRates(network.filter(isUp), out);
      }
    }
  },
});
