// Servers of the kind that hopscope is for.
import { seeded } from "../random.js";
import {
  activePort,
  assignAddresses,
  consoleVga,
  drive,
  ethernet,
  gpu,
  hostBridge,
  nic,
  nvswitch,
  pciBridge,
  pcieSwitch,
  rootPort,
  uncore,
} from "./parts.js";

/**
 * Two sockets and `switches` PCIe switches. Each switch has two accelerators, two NICs and a drive.
 * `internals` is the number of processor functions. The seed gives the serials and the gaps between buses.
 */
export function gpuServer({
  host = "node01",
  seed = 1,
  model = "GX8",
  switches = 4,
  internals = 24,
  accelerator = gpu,
  coresPerNode = 4,
  nvswitches = 0,
} = {}) {
  const random = seeded(seed);
  const serial = () => `02${random.hex(4)}fffe${random.hex(5)}0`;
  const rail = (index) => [
    [accelerator({ serial: serial() }), { slot: 1 + index }],
    [
      nic({ serial: serial(), net: `ib${index}`, rdma: { name: `mlx5_${index}`, ports: [activePort()] } }),
      { slot: 1 + 2 * switches + index },
    ],
  ];
  const branch = (at) => {
    const ports = [
      ...rail(2 * at),
      ...rail(2 * at + 1),
      [drive({ serial: serial() }), { slot: 1 + 4 * switches + at }],
    ];
    return hostBridge(at < switches / 2 ? 0 : 1, [rootPort(pcieSwitch(ports))]);
  };
  const lanSerial = serial();
  const chipset = hostBridge(0, [
    rootPort(pciBridge([consoleVga()])),
    rootPort([0, 1].map((fn) => ethernet({ serial: lanSerial, net: `eno${fn + 1}` }))),
    ...(nvswitches
      ? [
          rootPort(
            pcieSwitch(
              Array.from({ length: nvswitches }, () => [nvswitch()]),
              { vendor: 0x11f8, device: 0x4128 },
            ),
          ),
        ]
      : []),
  ]);
  const processor = (numa) => {
    const functions = Array.from({ length: internals / 2 }, (_, at) =>
      uncore({ dev: at >> 3, fn: at & 7, device: 0x3240 + (at % 24) }),
    );
    return hostBridge(numa, functions);
  };
  const hostBridges = [
    chipset,
    ...Array.from({ length: switches }, (_, at) => branch(at)),
    ...(internals ? [processor(0), processor(1)] : []),
  ];
  for (const [at, bridge] of hostBridges.entries()) bridge.firmware = `\\_SB_.S${at}`;
  return assignAddresses(
    { host, model, bios: "2.4.1", numaNodes: 2, coresPerNode, iommu: "identity", hostBridges },
    random,
  );
}
