import { Flag, Hop, NONE, Node, UNKNOWN } from "./layout";
import { Machine } from "./machine";
import { isRooted } from "./pair";
import { Table } from "./table";

/** The link between `node` and its parent, if the path uses it: functions behind one port share their link. */
export function linkAbove(machine: Machine, node: i32, ancestor: i32): i32 {
  const parent = machine.parent(node);
  return parent != NONE && parent == ancestor && machine.isPort(parent) ? NONE : machine.get(Node.LinkOwner, node);
}

function addHop(hops: Table, node: i32, link: i32): void {
  const hop = hops.add();
  hops.set(Hop.Node, hop, node);
  hops.set(Hop.Link, hop, link);
  hops.set(Hop.Narrowest, hop, 0);
}

/** Every node from `from` to `to`. Between two trees, the path steps from one top to the other. */
export function findPath(machine: Machine, from: i32, to: i32): Table {
  const hops = new Table(Hop.Columns);
  addHop(hops, from, NONE);
  if (from == to) return hops;
  if (machine.get(Node.Card, from) == machine.get(Node.Card, to)) {
    addHop(hops, to, NONE);
    return hops;
  }
  const ancestor = machine.commonAncestor(from, to);
  for (let node = from; node != ancestor && machine.parent(node) != NONE; node = machine.parent(node)) {
    addHop(hops, machine.parent(node), linkAbove(machine, node, ancestor));
  }
  const descent: i32[] = [];
  for (let node = to; node != ancestor; node = machine.parent(node)) descent.push(node);
  while (descent.length > 0) {
    const node = descent.pop();
    addHop(hops, node, machine.parent(node) == NONE ? NONE : linkAbove(machine, node, ancestor));
  }

  let narrowest = NONE;
  let least = i32.MAX_VALUE;
  for (let hop = 0; hop < hops.rows; hop++) {
    const link = hops.get(Hop.Link, hop);
    if (link == NONE || machine.has(link, Flag.VirtualLink)) continue;
    const megabytes = machine.get(Node.LoadedBandwidth, link);
    if (megabytes > 0 && megabytes < least) {
      least = megabytes;
      narrowest = hop;
    }
  }
  if (narrowest != NONE) hops.set(Hop.Narrowest, narrowest, 1);
  return hops;
}

function leastUpTo(machine: Machine, start: i32, ancestor: i32): i32 {
  let least = i32.MAX_VALUE;
  for (let node = start; node != ancestor; node = machine.parent(node)) {
    const link = linkAbove(machine, node, ancestor);
    if (link != NONE && !machine.has(link, Flag.VirtualLink))
      least = min(least, machine.get(Node.LoadedBandwidth, link));
  }
  return least;
}

/** MB/s of the narrowest PCIe link between two nodes under load; UNKNOWN if any link is, or there is none. */
export function pathBandwidth(machine: Machine, a: i32, b: i32): i32 {
  const ancestor = machine.commonAncestor(a, b);
  if (ancestor == NONE && !(isRooted(machine, a) && isRooted(machine, b))) return UNKNOWN;
  if (machine.get(Node.Card, a) == machine.get(Node.Card, b)) return UNKNOWN;
  const least = min(leastUpTo(machine, a, ancestor), leastUpTo(machine, b, ancestor));
  return least == i32.MAX_VALUE ? UNKNOWN : least;
}
