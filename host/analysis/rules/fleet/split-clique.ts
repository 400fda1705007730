import { distinct } from "../../../model/collections.js";
import { listOf } from "../../../wording/words.js";
import type { FleetRule, HostsFault } from "../rule.js";
import { CLIQUES, findDivisions } from "./domains.js";

export const splitCliqueRule: FleetRule<"split-clique"> = {
  name: "split-clique",
  scope: "fleet",
  text: {
    finds: "In a fleet: an NVLink cluster whose nodes are in several cliques.",
    severity: "warning",
    cost: "A job that spans the cliques falls back to the network.",
    remedy: "Check the rack's NVLink partitions, unless it is divided on purpose.",
  },
  notes: [CLIQUES],
  run: (nodes) =>
    findDivisions(nodes).flatMap(({ parts }): HostsFault[] => {
      const sizes = parts.map(({ id, hosts }) => `${id} (${listOf(hosts, 4)})`).join(" and ");
      const message = `Cluster ${parts[0].cluster} is split into the ${parts[0].type} cliques ${sizes}, which cannot reach each other over NVLink; this can be deliberate`;
      return parts.length > 1
        ? [{ severity: "warning", hosts: distinct(parts.flatMap(({ hosts }) => hosts)), message }]
        : [];
    }),
};
