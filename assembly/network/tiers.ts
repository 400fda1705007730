// A leaf is not simply a switch with a host: a manager may hang from a spine, and a leaf may be empty.

import { NONE } from "../layout";
import { filled } from "../table";
import { Graph } from "./graph";

function tiersAbove(graph: Graph, leaves: i32[]): StaticArray<i32> {
  const tiers = filled(graph.size, NONE);
  for (let at = 0; at < leaves.length; at++) tiers[leaves[at]] = 1;
  graph.spread(leaves.slice(), tiers);
  return tiers;
}

/** Whether some leaf is cabled to every neighbour of `candidate`. A core switch joins spines that no leaf does. */
function isBesideLeaf(graph: Graph, tiers: StaticArray<i32>, candidate: i32, marks: StaticArray<i32>): bool {
  for (let at = graph.starts[candidate]; at < graph.ends[candidate]; at++) marks[graph.neighbours[at]] = candidate;
  const spine = graph.neighbours[graph.starts[candidate]];
  for (let below = graph.starts[spine]; below < graph.ends[spine]; below++) {
    const leaf = graph.neighbours[below];
    if (tiers[leaf] != 1) continue;
    let shared = 0;
    for (let at = graph.starts[leaf]; at < graph.ends[leaf]; at++)
      shared += i32(marks[graph.neighbours[at]] == candidate);
    if (shared == graph.degree(candidate)) return true;
  }
  return false;
}

/** `load` is the number of hosts' ports on each switch. */
export function findTiers(graph: Graph, load: StaticArray<i32>, islands: StaticArray<i32>): StaticArray<i32> {
  const fullest = filled(graph.size, 0);
  for (let at = 0; at < graph.size; at++) fullest[islands[at]] = max(fullest[islands[at]], load[at]);
  const leaves: i32[] = [];
  for (let at = 0; at < graph.size; at++) {
    const mayBeAbove = graph.degree(at) > 1 && 2 * load[at] <= min(graph.cables[at], fullest[islands[at]]);
    if (load[at] > 0 && !mayBeAbove) leaves.push(at);
  }
  const tiers = tiersAbove(graph, leaves);
  const marks = filled(graph.size, NONE);
  const hasCore = filled(graph.size, 0);
  const stubs: i32[] = [];
  for (let at = 0; at < graph.size; at++) {
    if (tiers[at] > 3 && load[at] > 0) leaves.push(at);
    if (tiers[at] != 3) continue;
    if (graph.degree(at) == 1) stubs.push(at);
    else if (isBesideLeaf(graph, tiers, at, marks)) leaves.push(at);
    else hasCore[islands[at]] = 1;
  }
  // One that hangs from a single spine is a core that has lost its other cables, if the fabric has cores at all.
  for (let at = 0; at < stubs.length; at++) {
    if (!hasCore[islands[stubs[at]]] || load[stubs[at]] > 0) leaves.push(stubs[at]);
  }
  return tiersAbove(graph, leaves);
}
