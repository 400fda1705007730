// The library in Node: all of index.ts, and what needs the machine itself.
export { type CollectOptions, collect } from "../collect/index.js";
export * from "./index.js";
export { type QueryOptions, queryTopology, type TopologyManager, topologyManager } from "./query-topology.js";
