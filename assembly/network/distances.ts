import { FARTHEST, Switch } from "../layout-network";
import { Table } from "../table";
import { Graph } from "./graph";

const LANES = 64;

/**
 * The fewest switches between each two that have hosts, a byte each, by `Switch.Edge`.
 * One breadth-first search serves 64 of them, a bit for each.
 */
export function leafDistances(switches: Table, trunks: Table, edges: i32): StaticArray<u8> {
  const graph = new Graph(switches.rows, trunks);
  const distances = new StaticArray<u8>(edges * edges);
  const seen = new StaticArray<u64>(graph.size);
  const front = new StaticArray<u64>(graph.size);
  const next = new StaticArray<u64>(graph.size);
  for (let first = 0; first < edges; first += LANES) {
    for (let at = 0; at < graph.size; at++) {
      const lane = switches.get(Switch.Edge, at) - first;
      seen[at] = 0;
      next[at] = lane >= 0 && lane < LANES ? (<u64>1) << lane : 0;
    }
    for (let count = 1, isGrowing = true; isGrowing && count <= FARTHEST; count++) {
      isGrowing = false;
      for (let at = 0; at < graph.size; at++) {
        front[at] = next[at] & ~seen[at];
        seen[at] |= front[at];
        next[at] = 0;
      }
      for (let from = 0; from < graph.size; from++) {
        const reached = front[from];
        if (reached == 0) continue;
        isGrowing = true;
        for (let at = graph.starts[from]; at < graph.ends[from]; at++) next[graph.neighbours[at]] |= reached;
        const row = switches.get(Switch.Edge, from);
        if (row < 0) continue;
        for (let bits = reached; bits != 0; bits &= bits - 1)
          distances[row * edges + first + <i32>ctz(bits)] = <u8>count;
      }
    }
  }
  return distances;
}
