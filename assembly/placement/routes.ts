import { Flag, NONE, Node } from "../layout";
import { Machine } from "../machine";
import { pairClasses } from "../pair";
import { linkAbove } from "../path";

const CLASS_COUNT = 5;
/** The rank of PIX. Fabrics rank above it. */
export const BEST_CLASS = CLASS_COUNT - 1;

/** 0 for SYS up to 4 for PIX. A class that is not known counts as the worst that it may be. */
export function classRank(machine: Machine, a: i32, b: i32): i32 {
  return max(0, BEST_CLASS - (31 - clz(pairClasses(machine, a, b))));
}

function addLinks(machine: Machine, start: i32, ancestor: i32, links: i32[]): void {
  for (let node = start; node != ancestor; node = machine.parent(node)) {
    const link = linkAbove(machine, node, ancestor);
    if (link != NONE && !machine.has(link, Flag.VirtualLink)) links.push(link);
  }
}

/** The owners of the PCIe links between two nodes; with NONE for `b`, between `a` and its processor. */
export function route(machine: Machine, a: i32, b: i32): i32[] {
  const links: i32[] = [];
  const ancestor = b == NONE ? NONE : machine.commonAncestor(a, b);
  addLinks(machine, a, ancestor, links);
  if (b != NONE) addLinks(machine, b, ancestor, links);
  return links;
}

/** MB/s for one more user of a route, where `users` counts those of each link by its owner. 0 if not known. */
export function share(machine: Machine, links: i32[], users: StaticArray<i32>, more: i32): i32 {
  let least = links.length > 0 ? i32.MAX_VALUE : 0;
  for (let at = 0; at < links.length; at++) {
    least = min(least, max(0, machine.get(Node.LoadedBandwidth, links[at])) / (users[links[at]] + more));
  }
  return least;
}

export function addUsers(links: i32[], users: StaticArray<i32>, count: i32): void {
  for (let at = 0; at < links.length; at++) users[links[at]] += count;
}
