// All that a fleet keeps of one node: small, and plain enough to pass between threads.
import type { FabricFacts } from "../../core/facts.js";
import { fingerprint } from "../../core/fingerprint.js";
import type { Machine } from "../../core/machine.js";
import type { MachineNode } from "../../core/node.js";
import { isFabricRegistered, isInPod } from "../../core/vendor-fields.js";
import { sourceFaults } from "../check/standalone.js";

export interface NodeDigest {
  host: string;
  /** Where it came from, for messages. */
  file: string;
  time: string | null;
  model: string | null;
  fingerprint: string;
  /** Sources that hung or crashed. */
  faults: string[];
  /** Its GPUs' cliques, each with how many GPUs are in it. */
  cliques: { cluster: string; ids: (number | null)[]; devices: number }[];
  /** The serial number of the rack that NVML says it is in. */
  rack?: string;
  npus: { pod: number; server: number; sdid?: number }[];
}

/** What firmware says when its maker never named the product. */
const PLACEHOLDER_MODEL = /to be filled|default string|system product name|not specified|super server$/i;

/** The ids of a GPU that has not registered mean nothing. */
export function registeredFabric({ part: { fabric } }: MachineNode): FabricFacts | undefined {
  if (fabric?.cluster === undefined) return undefined;
  return fabric.state === undefined || isFabricRegistered(fabric.state, fabric.status ?? 0) ? fabric : undefined;
}

export function digest(machine: Machine, file: string): NodeDigest {
  const { model } = machine.system;
  const result: NodeDigest = {
    host: machine.host ?? file.replace(/^.*[/\\]/, "").replace(/(\.(json|xml|txt|tar|gz|bz2))+$/i, ""),
    file,
    time: machine.snapshot.time,
    model: model && !PLACEHOLDER_MODEL.test(model) ? model : null,
    fingerprint: fingerprint(machine),
    faults: sourceFaults(machine),
    cliques: [],
    npus: [],
  };
  for (const node of machine.nodes) {
    const { npu, attributes } = node.part;
    if (npu && isInPod(npu)) result.npus.push({ pod: npu.pod as number, server: npu.server as number, sdid: npu.sdid });
    const { cluster, cliques: ids = [] } = registeredFabric(node) ?? {};
    if (cluster === undefined) continue;
    const known = result.cliques.find((clique) => clique.cluster === cluster && `${clique.ids}` === `${ids}`);
    if (known) known.devices++;
    else result.cliques.push({ cluster, ids, devices: 1 });
    result.rack ??= attributes?.find(({ name }) => name === "Chassis serial number")?.value?.toString();
  }
  return result;
}
