export type { ComputeResource, MemorySpace, TopologyDevice } from "../../sources/hicr/json.js";
export type { SourceModule } from "../../sources/module.js";
export type { TopologyBackend, TopologyReader } from "./backends.js";
export { registerBackend, topologyBackends, topologyManager, topologyOf } from "./backends.js";
export { deserializeTopology, Topology } from "./topology.js";
