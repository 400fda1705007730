// Fabrics across nodes. Who reaches whom is a partition, so nothing here looks at pairs.

import { attributeOf } from "../../../model/attributes.js";
import { groupBy, groupsOf } from "../../../model/collections.js";
import { CLIQUE_TYPES, hasMembership, isRealCluster } from "../../../model/fabric.js";
import { isInPod } from "../../../model/pods.js";
import type { Clique } from "../../../snapshot/generated/fleet.js";
import type { Noted } from "../note.js";
import { Note } from "../note.js";

/** A node's cliques, each with how many of its GPUs are in it, and the rack that NVML says it is in. */
export const CLIQUES = new Note("cliques", ({ devices }) => {
  const members = devices.flatMap(({ part }) =>
    hasMembership(part.fabric) ? { ...part.fabric, rack: attributeOf(part, "rack") } : [],
  );
  return [...groupBy(members, ({ cluster, cliques }) => `${cluster} ${cliques}`).values()].map((group) => {
    const [{ cluster, cliques: ids = [], rack }] = group;
    return { cluster, ids, rack, devices: group.length };
  });
});

export const POD_IDS = new Note("pods", ({ devices }) =>
  devices.flatMap(({ part: { npu } }) =>
    npu && isInPod(npu) ? { pod: npu.pod as number, server: npu.server as number, sdid: npu.sdid } : [],
  ),
);

export type PodMember = ReturnType<typeof POD_IDS.take>[number] & { host: string };

export function findPods(nodes: Noted[]): PodMember[][] {
  return groupsOf(
    nodes.flatMap((node) => POD_IDS.of(node).map((npu) => ({ ...npu, host: node.host }))),
    ({ pod }) => pod,
  );
}

export const hostsOf = (items: { host: string }[]): string[] => [...new Set(items.map(({ host }) => host))];

/** A cluster UUID of all zeros joins nothing, whatever the ids beside it. */
export function findCliques(nodes: Noted[]): Clique[] {
  const members = nodes.flatMap((node) =>
    CLIQUES.of(node).flatMap(({ cluster, ids, devices }) =>
      isRealCluster(cluster)
        ? CLIQUE_TYPES.flatMap((type, at) =>
            ids[at] == null ? [] : { host: node.host, cluster, type, id: ids[at], devices },
          )
        : [],
    ),
  );
  return groupsOf(members, ({ cluster }) => cluster).flatMap((inCluster) =>
    groupsOf(inCluster, ({ type, id }) => `${type} ${id}`)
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

/** For each cluster, the first type of clique that divides it, largest part first: the others mostly follow from it. */
export function findDivisions(nodes: Noted[]): { parts: Clique[]; strays: Clique[] }[] {
  return groupsOf(findCliques(nodes), ({ cluster }) => cluster).flatMap((inCluster) => {
    const type = CLIQUE_TYPES.find((candidate) => inCluster.filter((clique) => clique.type === candidate).length > 1);
    const all = inCluster.filter((clique) => clique.type === type);
    const isStray = ({ hosts }: Clique): boolean => all[0].hosts.length > 2 && hosts.length === 1;
    return type ? { parts: all.filter((clique) => !isStray(clique)), strays: all.filter(isStray) } : [];
  });
}
