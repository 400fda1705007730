export { analyze } from "./analyze";
export * from "./arena";
export { findCapability } from "./config-space";
export { decodeCpuMask } from "./cpu-mask";
export { diff } from "./diff/index";
export { buildMatrix, planeBytes } from "./matrix";
export { findPath, pathBandwidth } from "./path";
export { place } from "./placement/index";
export * from "./vendor-fields";
