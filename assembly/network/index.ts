import { NONE } from "../layout";
import { Attachment, Switch } from "../layout-network";
import { filled, Table } from "../table";
import { Graph } from "./graph";
import { findGroups } from "./groups";
import { findTiers } from "./tiers";

function findIslands(graph: Graph): StaticArray<i32> {
  const islands = filled(graph.size, NONE);
  const steps = filled(graph.size, NONE);
  for (let first = 0; first < graph.size; first++) {
    if (steps[first] != NONE) continue;
    const reached = [first];
    steps[first] = 0;
    graph.spread(reached, steps);
    for (let at = 0; at < reached.length; at++) islands[reached[at]] = first;
  }
  return islands;
}

/** Fills in the switches and ports, and returns the number of switches that have hosts. */
export function mapNetwork(switches: Table, trunks: Table, ports: Table): i32 {
  const graph = new Graph(switches.rows, trunks);
  const load = filled(graph.size, 0);
  for (let row = 0; row < ports.rows; row++) load[ports.get(Attachment.Switch, row)]++;
  const islands = findIslands(graph);
  const tiers = findTiers(graph, load, islands);
  let edges = 0;
  for (let at = 0; at < graph.size; at++) {
    switches.set(Switch.Island, at, islands[at]);
    switches.set(Switch.Tier, at, tiers[at]);
    switches.set(Switch.Edge, at, load[at] > 0 ? edges++ : NONE);
  }
  findGroups(switches, ports);
  return edges;
}
