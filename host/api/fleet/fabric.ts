// Fabrics across nodes. Who reaches whom is a partition, so nothing here looks at pairs.
import { CLIQUE_TYPES, isRealCluster } from "../../core/vendor-fields.js";
import { listOf, plural } from "../../core/words.js";
import type { Clique, FabricFinding, FleetReport, SuperPod } from "../../snapshot/generated/fleet.js";
import type { NodeDigest } from "./digest.js";

/** Largest group first; equal ones in the order met. */
export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

const hostsOf = (items: { host: string }[]): string[] => [...new Set(items.map(({ host }) => host))];

/** A cluster UUID of all zeros joins nothing, whatever the ids beside it. */
function findCliques(nodes: NodeDigest[]): Clique[] {
  const members = nodes.flatMap(({ host, cliques }) =>
    cliques.flatMap(({ cluster, ids, devices }) =>
      isRealCluster(cluster)
        ? CLIQUE_TYPES.flatMap((type, at) => (ids[at] == null ? [] : { host, cluster, type, id: ids[at], devices }))
        : [],
    ),
  );
  return groupBy(members, ({ cluster }) => cluster).flatMap((inCluster) =>
    groupBy(inCluster, ({ type, id }) => `${type} ${id}`)
      .sort(([a], [b]) => CLIQUE_TYPES.indexOf(a.type) - CLIQUE_TYPES.indexOf(b.type))
      .map((group) => {
        const [{ cluster, type, id }] = group;
        return {
          cluster,
          type,
          id,
          hosts: hostsOf(group),
          devices: group.reduce((sum, { devices }) => sum + devices, 0),
        };
      }),
  );
}

/** One finding for each cluster, on the first type of clique that divides it: the others mostly follow from it. */
function findSplits(cliques: Clique[]): FabricFinding[] {
  return groupBy(cliques, ({ cluster }) => cluster).flatMap((inCluster): FabricFinding[] => {
    const type = CLIQUE_TYPES.find((candidate) => inCluster.filter((clique) => clique.type === candidate).length > 1);
    const [main, ...others] = inCluster.filter((clique) => clique.type === type);
    if (!main) return [];
    const strays = main.hosts.length > 2 ? others.filter(({ hosts }) => hosts.length === 1) : [];
    const parts = [main, ...others.filter((clique) => !strays.includes(clique))];
    const sizes = parts.map(({ id, hosts }) => `${id} (${listOf(hosts, 4)})`).join(" and ");
    const split: FabricFinding = {
      rule: "split-clique",
      severity: "warning",
      hosts: [...new Set(parts.flatMap(({ hosts }) => hosts))],
      message: `Cluster ${main.cluster} is split into the ${type} cliques ${sizes}, which cannot reach each other over NVLink; this can be deliberate`,
    };
    const outside = strays.map(({ id, hosts, devices }): FabricFinding => {
      const message = `${hosts[0]} has ${plural(devices, "GPU")} in ${type} clique ${id} of cluster ${main.cluster}; ${main.hosts.length} nodes are in clique ${main.id}`;
      return { rule: "outside-clique", severity: "error", hosts, message };
    });
    return parts.length > 1 ? [...outside, split] : outside;
  });
}

/** Nodes that NVML puts in one rack, but whose cluster is another or none. */
function findRackStrays(nodes: NodeDigest[]): FabricFinding[] {
  const racked = nodes.filter(({ rack }) => rack && /[1-9a-z]/i.test(rack));
  return groupBy(racked, ({ rack }) => rack).flatMap((inRack) => {
    const [main, ...others] = groupBy(inRack, ({ cliques }) => cliques[0].cluster);
    const { cluster } = main[0].cliques[0];
    if (!isRealCluster(cluster) || main.length * 2 <= inRack.length) return [];
    return others.flat().map(({ host, rack, cliques }): FabricFinding => {
      const own = isRealCluster(cliques[0].cluster) ? `cluster ${cliques[0].cluster}` : "no cluster";
      const message = `${host} is in ${own}; ${plural(main.length, "other node")} of rack ${rack} are in cluster ${cluster}`;
      return { rule: "outside-clique", severity: "error", hosts: [host], message };
    });
  });
}

type PodMember = NodeDigest["npus"][number] & { host: string };

function findDuplicates(members: PodMember[]): FabricFinding[] {
  const sharedServers = groupBy(members, ({ server }) => server).filter((group) => hostsOf(group).length > 1);
  const told = new Set(sharedServers.flat());
  const numbered = members.filter((member) => member.sdid !== undefined && !told.has(member));
  const sharedIds = groupBy(numbered, ({ sdid }) => sdid).filter((group) => group.length > 1);
  const finding = (group: PodMember[], what: string): FabricFinding => ({
    rule: "duplicate-pod-id",
    severity: "error",
    hosts: hostsOf(group),
    message: `In SuperPoD ${group[0].pod}, ${what} used more than once, by ${listOf(hostsOf(group))}`,
  });
  return [
    ...sharedServers.map((group) => finding(group, `server id ${group[0].server} is`)),
    ...groupBy(sharedIds, (group) => `${hostsOf(group)}`).map((groups) =>
      finding(
        groups.flat(),
        groups.length > 1 ? `${groups.length} device ids (SDID) are` : `device id (SDID) ${groups[0][0].sdid} is`,
      ),
    ),
  ];
}

function describePod(members: PodMember[]): SuperPod {
  const servers = groupBy(members, ({ server }) => server).map((group) => ({
    id: group[0].server,
    hosts: hostsOf(group),
  }));
  return {
    id: members[0].pod,
    hosts: hostsOf(members),
    devices: members.length,
    servers: servers.sort((a, b) => a.id - b.id),
  };
}

export function mapFabric(nodes: NodeDigest[]): Pick<FleetReport, "cliques" | "superPods" | "fabricFindings"> {
  const cliques = findCliques(nodes);
  const pods = groupBy(
    nodes.flatMap(({ host, npus }) => npus.map((npu) => ({ ...npu, host }))),
    ({ pod }) => pod,
  );
  return {
    cliques,
    superPods: pods.map(describePod).sort((a, b) => a.id - b.id),
    fabricFindings: [...findRackStrays(nodes), ...pods.flatMap(findDuplicates), ...findSplits(cliques)],
  };
}
