import { assignAddresses, gpu, hostBridge, pcieSwitch, rootPort } from "./machines/parts.js";

/** `count` GPUs, a multiple of 64: eight switches of eight under each host bridge. */
export function wideMachine(count) {
  const eight = (make) => pcieSwitch(Array.from({ length: 8 }, () => [make()]));
  const hostBridges = Array.from({ length: count / 64 }, (_, at) =>
    hostBridge(at % 2, [rootPort(eight(() => eight(gpu)))]),
  );
  return assignAddresses({ host: "wide", numaNodes: 2, hostBridges });
}
