import { NONE } from "../layout";
import { MOST_ROUTES, Trunk, Way } from "../layout-network";
import { filled, Table } from "../table";
import { Graph } from "./graph";

/** All routes with the fewest switches from one switch to another, as a table of `Way`. */
export function findRoutes(switches: i32, trunks: Table, from: i32, to: i32): Table {
  const graph = new Graph(switches, trunks);
  const out = filled(switches, NONE);
  const back = filled(switches, NONE);
  const order = [from];
  out[from] = 0;
  back[to] = 0;
  graph.spread(order, out);
  graph.spread([to], back);

  const ways = new Table(Way.Columns, switches);
  for (let at = 0; at < switches; at++) ways.set(Way.Step, ways.add(), NONE);
  if (out[to] == NONE) return ways;
  const width = filled(switches, i32.MIN_VALUE);
  const routes = filled(switches, 0);
  width[from] = i32.MAX_VALUE;
  routes[from] = 1;
  for (let next = 0; next < order.length; next++) {
    const here = order[next];
    if (out[here] + back[here] != out[to]) continue;
    ways.set(Way.Step, here, out[here]);
    ways.set(Way.Routes, here, routes[here]);
    for (let at = graph.starts[here]; at < graph.ends[here]; at++) {
      const there = graph.neighbours[at];
      if (out[there] != out[here] + 1) continue;
      routes[there] = min(routes[there] + routes[here], MOST_ROUTES);
      const through = min(width[here], trunks.get(Trunk.Megabytes, graph.trunks[at]));
      if (through <= width[there]) continue;
      width[there] = through;
      ways.set(Way.Trunk, there, graph.trunks[at]);
    }
  }
  return ways;
}
