import { Flag, NONE, Node, NodeType, UNKNOWN } from "./layout";
import { Machine } from "./machine";
import { filled, sortedByKey } from "./table";

/** Cuts each loop of parents, so that what hung from it becomes a fragment. */
function breakCycles(machine: Machine): void {
  const visitedFrom = filled(machine.count, NONE);
  for (let start = 0; start < machine.count; start++) {
    let node = start;
    while (node != NONE && visitedFrom[node] == NONE) {
      visitedFrom[node] = start;
      node = machine.parent(node);
    }
    if (node != NONE && visitedFrom[node] == start) machine.set(Node.Parent, node, NONE);
  }
}

/** The function whose address names the device: a virtual function's may spill into other numbers. */
function physical(machine: Machine, node: i32): i32 {
  const owner = machine.get(Node.PhysicalFunction, node);
  return owner != NONE && machine.parent(owner) == machine.parent(node) ? owner : node;
}

function deviceKey(machine: Machine, node: i32): i64 {
  const owner = physical(machine, node);
  // With no address, a part keeps the order of its source, after all that have one.
  if (machine.get(Node.Bus, owner) == UNKNOWN) return ((<i64>1) << 45) + node;
  const domain = <i64>(<u32>machine.get(Node.Domain, owner));
  return (domain << 13) | (machine.get(Node.Bus, owner) << 5) | (max(machine.get(Node.Devfn, owner), 0) >> 3);
}

/** Links children in order of address, with the functions of one device together. Returns the first top node. */
function linkChildren(machine: Machine): i32 {
  const keys = new StaticArray<i64>(machine.count);
  for (let node = 0; node < machine.count; node++) {
    const within = ((machine.get(Node.Bus, node) & 0xff) << 8) | (machine.get(Node.Devfn, node) & 0xff);
    keys[node] = (deviceKey(machine, node) << 16) | within;
  }
  const order = sortedByKey(keys);
  let firstTop = NONE;
  for (let at = machine.count - 1; at >= 0; at--) {
    const node = order[at];
    const parent = machine.parent(node);
    machine.set(Node.NextSibling, node, parent == NONE ? firstTop : machine.firstChild(parent));
    if (parent == NONE) firstTop = node;
    else machine.set(Node.FirstChild, parent, node);
  }
  for (let at = 0; at < machine.count; at++) {
    const node = order[at];
    machine.nodes.setIfUnknown(Node.Card, node, node);
    const next = machine.nextSibling(node);
    const bothFunctions = next != NONE && machine.get(Node.Devfn, node) >= 0 && machine.get(Node.Devfn, next) >= 0;
    if (bothFunctions && keys[next] >> 16 == keys[node] >> 16) {
      machine.set(Node.Card, next, machine.get(Node.Card, node));
    }
  }
  return firstTop;
}

function enter(machine: Machine, node: i32, rank: i32): void {
  const parent = machine.parent(node);
  const type = machine.get(Node.Type, node);
  machine.set(Node.Rank, node, rank);
  machine.set(Node.AtRank, rank, node);
  machine.set(Node.Root, node, parent == NONE ? node : machine.get(Node.Root, parent));
  const seen = parent == NONE ? type == NodeType.HostBridge : machine.has(parent, Flag.Positioned);
  if (seen && type != NodeType.Switch) machine.mark(node, Flag.Positioned);
}

/** Turns the parent column into a forest in depth-first order. */
export function buildTree(machine: Machine): void {
  breakCycles(machine);
  let node = linkChildren(machine);
  let rank = 0;
  while (node != NONE) {
    enter(machine, node, rank++);
    let next = machine.firstChild(node);
    while (next == NONE && node != NONE) {
      machine.set(Node.End, node, rank);
      next = machine.nextSibling(node);
      node = machine.parent(node);
    }
    node = next;
  }
}
