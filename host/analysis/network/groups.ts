// Groups of hosts under the same leaves, and how far they are from each other.

import { distinct, groupBy } from "../../model/collections.js";
import { compareHosts } from "../../model/hosts.js";
import type { NetworkSubject } from "../rules/network/rule.js";
import type { Host, Network, Switch } from "./parts.js";

export interface Group {
  hosts: Host[];
  /** Its rails come first, in order. */
  leaves: Switch[];
  rails: number;
}

/** In the order of their numbers. */
export function findGroups({ hosts, switches, fits }: NetworkSubject): Group[] {
  const leaves = groupBy(switches, ({ group }) => group);
  const cabled = hosts.filter(({ group }) => group !== null);
  return [...groupBy(cabled, ({ group }) => group)].map(([group, own]) => {
    const rails = own.map((host) => fits.get(host)?.rails ?? []).reduce((a, b) => (b.length > a.length ? b : a));
    const others = (leaves.get(group) ?? []).filter((leaf) => !rails.includes(leaf));
    others.sort((a, b) => compareHosts(a.name, b.name));
    return { hosts: own, leaves: [...rails, ...others], rails: rails.length };
  });
}

/**
 * The switches from a port to the nearest port of the other side, which in rails is the one on its own rail. Of the
 * ports that have a way, the middle one speaks, so that one leaf that is down or serves storage changes nothing.
 */
export function switchesApart({ graph }: Network, from: Switch[], to: Switch[]): number {
  const nearest = from.map((a) =>
    to.reduce((least, b) => Math.min(least, graph.switchesBetween(a, b) ?? least), Infinity),
  );
  const finite = nearest.filter(Number.isFinite).sort((a, b) => a - b);
  return finite[finite.length >> 1] ?? Infinity;
}

/** Each group's distance from each, in switches. */
function groupDistances(network: Network, groups: Group[]): number[][] {
  const rows = groups.map((own) => groups.map((other) => switchesApart(network, own.leaves, other.leaves)));
  return rows.map((row, at) => row.map((count, other) => Math.max(count, rows[other][at])));
}

/** Groups, or branches, that can reach each other through so many switches. */
export type Branch = { group: number } | { switches: number; branches: Branch[] };

/** One tree for each set of groups that have a way to each other. */
export function groupTrees(network: Network, groups: Group[]): Branch[] {
  const distances = groupDistances(network, groups);
  let trees = groups.map((_, group): { branch: Branch; members: number[] } => ({
    branch: { group },
    members: [group],
  }));
  const levels = distinct(distances.flatMap(distinct)).filter(Number.isFinite);
  for (const switches of levels.sort((a, b) => a - b)) {
    const open = new Set(trees);
    trees = [];
    for (const first of open) {
      const joined = [first];
      open.delete(first);
      for (const { members } of joined) {
        for (const other of open) {
          if (!members.some((a) => other.members.some((b) => distances[a][b] <= switches))) continue;
          joined.push(other);
          open.delete(other);
        }
      }
      const branch = { switches, branches: joined.map((tree) => tree.branch) };
      trees.push(joined.length === 1 ? first : { branch, members: joined.flatMap(({ members }) => members) });
    }
  }
  return trees.map(({ branch }) => branch);
}
