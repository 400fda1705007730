// rdma-port. A port is held only to others of its role, since spare and management ports are down or slow by design.
import { partId } from "../known-parts";
import { NONE, Node, UNKNOWN } from "../layout";
import { Case, RdmaPort, Rule } from "../layout-check";
import { Severity } from "../layout-details";
import { Machine } from "../machine";
import { filled, mix, Table } from "../table";
import { Inspection, Tally } from "./inspection";

/** Marks what shares a switch with an accelerator. */
function findRails(inspection: Inspection): StaticArray<i32> {
  const machine = inspection.machine;
  const isRail = filled(machine.count, 0);
  for (let at = 0; at < inspection.accelerators.length; at++) {
    for (let node = inspection.accelerators[at]; node != NONE; node = machine.parent(node)) {
      if (machine.isSwitch(node)) isRail[node] = 1;
    }
  }
  for (let rank = 0; rank < machine.count; rank++) {
    const node = machine.atRank(rank);
    if (machine.parent(node) != NONE && isRail[machine.parent(node)]) isRail[node] = 1;
  }
  return isRail;
}

function functionNumber(machine: Machine, node: i32): i32 {
  return max(machine.get(Node.Devfn, node), 0) & 7;
}

/** The same port of the same model of card, on the same kind of network, equally near to accelerators. */
function findRoles(inspection: Inspection, ports: Table, isRail: StaticArray<i32>): StaticArray<i64> {
  const machine = inspection.machine;
  const portsOnCard = new Tally();
  for (let port = 0; port < ports.rows; port++) {
    const node = ports.get(RdmaPort.Node, port);
    if (!machine.isVirtualFunction(node)) portsOnCard.add(machine.get(Node.Card, node));
  }
  const roles = new StaticArray<i64>(ports.rows);
  for (let port = 0; port < ports.rows; port++) {
    const node = ports.get(RdmaPort.Node, port);
    const card = mix(mix(partId(machine, node), portsOnCard.get(machine.get(Node.Card, node))), isRail[node]);
    roles[port] = mix(
      mix(mix(card, functionNumber(machine, node)), ports.get(RdmaPort.Number, port)),
      ports.get(RdmaPort.LinkLayer, port),
    );
  }
  return roles;
}

export function checkRdma(inspection: Inspection, ports: Table): void {
  const machine = inspection.machine;
  const isRail = findRails(inspection);
  const roles = findRoles(inspection, ports, isRail);
  const sizes = new Tally();
  const ups = new Tally();
  const fastest = new Tally();
  const atRate = new Tally();
  const hasPorts = filled(machine.count, 0);
  let hasRails = false;
  for (let port = 0; port < ports.rows; port++) {
    const node = ports.get(RdmaPort.Node, port);
    if (!inspection.isRdmaNic(node) || ports.get(RdmaPort.Up, port) == UNKNOWN) continue;
    hasPorts[node] = 1;
    if (isRail[node]) hasRails = true;
    sizes.add(roles[port]);
    if (ports.get(RdmaPort.Up, port) == 0) continue;
    ups.add(roles[port]);
    fastest.raise(roles[port], ports.get(RdmaPort.Megabits, port));
    atRate.add(mix(roles[port], ports.get(RdmaPort.Megabits, port)));
  }
  for (let node = 0; node < machine.count; node++) {
    if (inspection.isRdmaNic(node) && !hasPorts[node]) inspection.unchecked(Rule.RdmaPort, node);
  }

  for (let port = 0; port < ports.rows; port++) {
    const node = ports.get(RdmaPort.Node, port);
    if (!hasPorts[node] || ports.get(RdmaPort.Up, port) == UNKNOWN) continue;
    const role = roles[port];
    const number = ports.get(RdmaPort.Number, port);
    const megabits = ports.get(RdmaPort.Megabits, port);
    // Where no NIC shares a switch with an accelerator, the InfiniBand ones are its rails.
    const standsIn = !hasRails && inspection.accelerators.length > 0 && ports.get(RdmaPort.InfiniBand, port) == 1;
    const isFirstOfRail = (isRail[node] == 1 || standsIn) && number == 1 && functionNumber(machine, node) == 0;
    if (ports.get(RdmaPort.Up, port) == 0) {
      const upOverDown = 2 * ups.get(role) - sizes.get(role);
      const severity = upOverDown > 0 && (isFirstOfRail || sizes.get(role) > 3) ? Severity.Error : Severity.Warning;
      if (upOverDown < 0 && !isFirstOfRail) inspection.fine(Rule.RdmaPort);
      else inspection.fault(Rule.RdmaPort, role, severity, node, ups.get(role), sizes.get(role), Case.PortDown, number);
    } else if (megabits > 0 && fastest.get(role) > megabits) {
      const isOutvoted = 2 * atRate.get(mix(role, fastest.get(role))) > ups.get(role);
      const severity = isOutvoted ? Severity.Error : Severity.Warning;
      inspection.fault(
        Rule.RdmaPort,
        mix(role, megabits),
        severity,
        node,
        megabits,
        fastest.get(role),
        Case.Usual,
        number,
      );
    } else inspection.fine(Rule.RdmaPort);
  }
}
