export { analyze } from "./analyze";
export * from "./arena";
export { decodeCpuMask } from "./cpu-mask";
export { buildMatrix, planeBytes } from "./matrix";
export { findPath, pathBandwidth } from "./path";
export * from "./vendor-fields";
