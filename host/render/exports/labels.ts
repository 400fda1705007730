// A node's labels, as a file for Kubernetes' Node Feature Discovery.

import type { NodeDigest } from "../../analysis/fleet/digest.js";
import { mapFabric } from "../../analysis/fleet/fabric.js";
import { CLIQUE_TYPES } from "../../model/fabric.js";
import type { Exported } from "./exported.js";

/** Node Feature Discovery allows this namespace's children without a setting. */
const NAMESPACE = "hopscope.feature.node.kubernetes.io";

/** At most 63 letters, digits and `-_.`, with a letter or digit at each end. */
const labelValue = (text: string): string =>
  text
    .replace(/[^\w.]+/g, "-")
    .slice(0, 63)
    .replace(/^[-_.]+|[-_.]+$/g, "");

export function nodeLabels(node: NodeDigest): Exported {
  const { cliques, superPods } = mapFabric([node]);
  const values = {
    model: [node.model ?? ""],
    shape: [node.fingerprint],
    "nvlink-clique": cliques.flatMap(({ type, cluster, id }) => (type === CLIQUE_TYPES[0] ? `${cluster}.${id}` : [])),
    superpod: superPods.map(({ id }) => `${id}`),
  };
  const labels = Object.entries(values).map(([name, all]) => ({ name, all: all.map(labelValue).filter(Boolean) }));
  return {
    text: labels.map(({ name, all }) => (all.length === 1 ? `${NAMESPACE}/${name}=${all[0]}\n` : "")).join(""),
    notices: labels.flatMap(({ name, all }) =>
      all.length > 1 ? `there is no label ${name}, since the node's devices disagree` : [],
    ),
  };
}
