// Words for the bit fields that the core decodes.
import type { FabricFacts, NpuFacts } from "./facts.js";
import { core } from "./wasm.js";

/** By CUDA's number for each. */
export const CLIQUE_TYPES = [
  "unicast-pointer",
  "multicast-pointer",
  "unicast-logical-endpoint",
  "multicast-logical-endpoint",
];

const FABRIC_STATES = ["not supported", "not started", "in progress", "completed"];
const SUMMARIES = [undefined, "healthy", "unhealthy", "limited capacity"];
/** In the order of the core's health fields. */
const HEALTH_FAULTS = [
  "bandwidth degraded",
  "route recovering",
  "route unhealthy",
  "recovering from an access timeout",
  "wrong configuration",
  "no partition assigned",
];
const CONFIGURATION_FIELD = 4;
const CONFIGURATION_FAULTS: Record<number, string> = {
  2: "system GUID",
  3: "chassis serial number",
  4: "no partition",
  5: "too few NVLinks",
  6: "GPU firmware",
  7: "location",
  8: "GPU state",
};

/** A UUID of all zeros means that the GPU is in no cluster, so it joins nothing. */
export function isRealCluster(uuid: string): boolean {
  return /[^0-]/.test(uuid);
}

export function isFabricRegistered(state: number, status: number): boolean {
  return Boolean(core().isFabricRegistered(state, status));
}

export function describeFabricState(state: number, status: number): string {
  const word = FABRIC_STATES[state] ?? `unknown state ${state}`;
  return word === "completed" && !isFabricRegistered(state, status) ? `failed with NVML error ${status}` : word;
}

/** Undefined when the driver reports neither a mask nor a summary. */
export function describeFabricHealth(mask: number, summary: number): string | undefined {
  if (mask === 0 && summary === 0) return undefined;
  const faulty = core().healthFaults(mask);
  const faults = HEALTH_FAULTS.flatMap((fault, field) => {
    if (!(faulty & (1 << field))) return [];
    const code = core().healthField(mask, field);
    return field === CONFIGURATION_FIELD ? `${fault} (${CONFIGURATION_FAULTS[code] ?? `code ${code}`})` : fault;
  });
  if (summary >= SUMMARIES.length) faults.push(`unknown summary ${summary}`);
  if (!core().isFabricUnhealthy(mask, summary)) return faults[0] ?? "healthy";
  const verdict = SUMMARIES[summary] === "limited capacity" ? "limited capacity" : "unhealthy";
  return faults.length > 0 ? `${verdict}: ${faults.join(", ")}` : verdict;
}

/** Registration and health in a few words; undefined when the state is unknown. */
export function describeFabric({
  state,
  status = 0,
  healthMask = 0,
  healthSummary = 0,
}: FabricFacts = {}): string | undefined {
  if (state === undefined) return undefined;
  const health = isFabricRegistered(state, status) && describeFabricHealth(healthMask, healthSummary);
  return `fabric registration ${describeFabricState(state, status)}${health ? `, ${health}` : ""}`;
}

export function describeCliques({ cluster, cliques = [] }: FabricFacts = {}): string | undefined {
  if (cluster === undefined) return undefined;
  const ids = cliques.flatMap((id, type) => (id === null ? [] : `${CLIQUE_TYPES[type]} clique ${id}`));
  return [isRealCluster(cluster) ? `in cluster ${cluster}` : "in no cluster", ...ids].join(", ");
}

/** Undefined when the ids are unknown. */
export function isInPod({ pod, server }: NpuFacts): boolean | undefined {
  return pod === undefined || server === undefined ? undefined : Boolean(core().isInPod(server, pod));
}

/** Undefined when the ids are unknown. */
export function describePodPosition({ pod, server, sdid }: NpuFacts): string | undefined {
  if (pod === undefined || server === undefined) return undefined;
  const { sdidChip, sdidDie, sdidDevice } = core();
  if (!isInPod({ pod, server })) return "in no SuperPoD";
  const device = sdid === undefined ? "" : `, chip ${sdidChip(sdid)}, die ${sdidDie(sdid)}, device ${sdidDevice(sdid)}`;
  return `pod ${pod}, server ${server}${device}`;
}
