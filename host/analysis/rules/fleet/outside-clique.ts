import { groupsOf } from "../../../model/collections.js";
import { isRealCluster } from "../../../model/fabric.js";
import { plural } from "../../../wording/words.js";
import type { Noted } from "../note.js";
import type { FleetRule, HostsFault } from "../rule.js";
import { CLIQUES, findDivisions } from "./domains.js";

/** Nodes that NVML puts in one rack, but whose cluster is another or none. */
function findRackStrays(nodes: Noted[]): HostsFault[] {
  const racked = nodes
    .map((node) => ({ ...CLIQUES.of(node)[0], host: node.host }))
    .filter(({ rack }) => rack && /[1-9a-z]/i.test(rack));
  return groupsOf(racked, ({ rack }) => rack).flatMap((inRack) => {
    const [main, ...others] = groupsOf(inRack, ({ cluster }) => cluster);
    if (!isRealCluster(main[0].cluster) || main.length * 2 <= inRack.length) return [];
    return others.flat().map(({ host, rack, cluster }): HostsFault => {
      const own = isRealCluster(cluster) ? `cluster ${cluster}` : "no cluster";
      const message = `${host} is in ${own}; ${plural(main.length, "other node")} of rack ${rack} are in cluster ${main[0].cluster}`;
      return { severity: "error", hosts: [host], message };
    });
  });
}

export const outsideCliqueRule: FleetRule<"outside-clique"> = {
  name: "outside-clique",
  scope: "fleet",
  text: {
    finds: "In a fleet: a lone node outside the clique, or the cluster, of the rest of its rack.",
    severity: "error",
    cost: "It cannot reach the rest of its rack over NVLink.",
    remedy: "Check the rack's NVLink partitions, then reset its GPUs so that they register again.",
  },
  notes: [CLIQUES],
  run: (nodes) => [
    ...findRackStrays(nodes),
    ...findDivisions(nodes).flatMap(({ parts: [main], strays }) =>
      strays.map(({ id, type, hosts, devices }): HostsFault => {
        const message = `${hosts[0]} has ${plural(devices, "GPU")} in ${type} clique ${id} of cluster ${main.cluster}; ${main.hosts.length} nodes are in clique ${main.id}`;
        return { severity: "error", hosts, message };
      }),
    ),
  ],
};
