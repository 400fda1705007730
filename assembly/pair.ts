// What the tree says of one pair. The matrix writes the same answers a run at a time.
import { Connection, Flag, NONE, Node, PcieClass, Role, UNKNOWN } from "./layout";
import { Machine } from "./machine";

/** Whether traffic that turns round at `node` has entered the root complex. An endpoint here is Intel VMD. */
export function isRootComplex(machine: Machine, node: i32): bool {
  return machine.isRoot(node) || machine.isEndpoint(node);
}

export function isRooted(machine: Machine, node: i32): bool {
  return machine.isRoot(machine.get(Node.Root, node));
}

/** What to add to two nodes' depths for the switches on a path that turns round at `ancestor`. */
export function turnOffset(machine: Machine, ancestor: i32): i32 {
  return i32(machine.isSwitch(ancestor)) - 2 * machine.get(Node.Depth, ancestor);
}

function sameDevice(machine: Machine, a: i32, b: i32): bool {
  return machine.get(Node.Card, a) == machine.get(Node.Card, b);
}

export function countSwitches(machine: Machine, a: i32, b: i32): i32 {
  if (sameDevice(machine, a, b)) return 0;
  const ancestor = machine.commonAncestor(a, b);
  if (machine.has(a, Flag.Blind) || machine.has(b, Flag.Blind)) return UNKNOWN;
  if (ancestor == NONE && !(isRooted(machine, a) && isRooted(machine, b))) return UNKNOWN;
  const offset = ancestor == NONE ? 0 : turnOffset(machine, ancestor);
  return machine.get(Node.Depth, a) + machine.get(Node.Depth, b) + offset;
}

/** The classes of a path through the root complex, given that both ends are on one NUMA node. */
export function classesOnOneNode(machine: Machine, ancestor: i32): i32 {
  if (ancestor == NONE) return PcieClass.Node;
  return machine.role(ancestor) == Role.NumaRoot ? PcieClass.Phb | PcieClass.Node : PcieClass.Phb;
}

export function treeClasses(machine: Machine, a: i32, b: i32): i32 {
  if (a == b) return PcieClass.Self;
  if (sameDevice(machine, a, b)) return PcieClass.Pix;
  const ancestor = machine.commonAncestor(a, b);
  if (ancestor == NONE && !(isRooted(machine, a) && isRooted(machine, b))) return PcieClass.Any;
  if (ancestor != NONE && !isRootComplex(machine, ancestor)) {
    const switches = countSwitches(machine, a, b);
    if (switches == UNKNOWN) return PcieClass.Pix | PcieClass.Pxb;
    return switches > 1 ? PcieClass.Pxb : PcieClass.Pix;
  }
  const numaA = machine.get(Node.NearNuma, a);
  const numaB = machine.get(Node.NearNuma, b);
  if (min(numaA, numaB) >= 0) return numaA == numaB ? classesOnOneNode(machine, ancestor) : PcieClass.Sys;
  return ancestor == NONE ? PcieClass.Node | PcieClass.Sys : classesOnOneNode(machine, ancestor);
}

/** The tree's classes, narrowed by the vendor's word. */
export function pairClasses(machine: Machine, a: i32, b: i32): i32 {
  const row = machine.connection(a, b);
  return row == NONE ? treeClasses(machine, a, b) : machine.connections.get(Connection.Classes, row);
}

/** Whether every class in `now` is worse than every class in `before`. */
export function isWorse(before: i32, now: i32): bool {
  return (now & -now) > before;
}
