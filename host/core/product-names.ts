import { Node } from "../../assembly/layout.js";
import { hex } from "./address.js";
import type { MachineNode } from "./node.js";

/** Common accelerators, NICs and switches, so that a snapshot with no names of its own still reads well. */
export const PRODUCTS: Record<number, [vendor: string, products: Record<number, string>]> = {
  4318: [
    "NVIDIA",
    {
      4141: "Tesla K80",
      5624: "Tesla P100 PCIe",
      5625: "Tesla P100 SXM2",
      7601: "Tesla V100 SXM2",
      7604: "Tesla V100 PCIe",
      7605: "Tesla V100 SXM2",
      7606: "Tesla V100 PCIe",
      7608: "Tesla V100 SXM3",
      7864: "Tesla T4",
      8368: "A100 SXM4 40GB",
      8370: "A100 SXM4 80GB",
      8373: "A100 PCIe 80GB",
      8433: "A100 PCIe 40GB",
      8375: "A30",
      8757: "A40",
      8758: "A10",
      8993: "H100L 94GB",
      8996: "H800",
      9001: "H20",
      9008: "H100 SXM5",
      9009: "H100 PCIe",
      9013: "H200 SXM",
      9019: "H200 NVL",
      9026: "GH200",
      9860: "GeForce RTX 4090",
      9905: "RTX 6000 Ada",
      9909: "L40",
      9913: "L40S",
      10168: "L4",
      10497: "B200",
      10561: "GB200",
      6850: "NVSwitch",
      6897: "NVSwitch",
      8867: "NVSwitch",
    },
  ],
  4098: [
    "AMD",
    {
      29580: "Instinct MI100",
      29704: "Instinct MI250X",
      29708: "Instinct MI250",
      29711: "Instinct MI210",
      29856: "Instinct MI300A",
      29857: "Instinct MI300X",
      29861: "Instinct MI325X",
    },
  ],
  6629: [
    "Huawei",
    {
      53504: "Ascend 310",
      54528: "Ascend 310P",
      55297: "Ascend 910",
      55298: "Ascend 910B",
      55299: "Ascend 910_93",
      55302: "Ascend 950",
    },
  ],
  5555: [
    "Mellanox",
    {
      4099: "ConnectX-3",
      4115: "ConnectX-4",
      4117: "ConnectX-4 Lx",
      4119: "ConnectX-5",
      4121: "ConnectX-5 Ex",
      4123: "ConnectX-6",
      4125: "ConnectX-6 Dx",
      4127: "ConnectX-6 Lx",
      4129: "ConnectX-7",
      4131: "ConnectX-8",
      6521: "ConnectX-7",
      41686: "BlueField-2",
      41692: "BlueField-3",
    },
  ],
  4096: ["Broadcom", { 49168: "PEX880xx", 49200: "PEX890xx" }],
  4277: ["PLX", { 34631: "PEX 8747", 34688: "PEX 8780", 34710: "PEX 8796", 38807: "PEX 9797" }],
  32902: ["Intel", { 4307: "82574L", 5409: "I350", 5427: "I210", 5522: "E810-C", 14290: "X722", 8796: "Xeon Phi" }],
  7439: [
    "Amazon",
    {
      60448: "Elastic Network Adapter",
      61344: "Elastic Fabric Adapter",
      61345: "Elastic Fabric Adapter",
      61346: "Elastic Fabric Adapter",
    },
  ],
  7119: ["NEC", { 28: "Vector Engine" }],
  6900: ["Virtio", { 4176: "GPU", 4161: "network device", 4096: "network device" }],
  4130: ["AMD", {}],
  4116: ["IBM", {}],
  4172: ["Texas Instruments", {}],
  4332: ["Realtek", {}],
  4600: ["Microchip", {}],
  5197: ["Samsung", {}],
  5348: ["Broadcom", {}],
  6107: ["Cray", {}],
  6659: ["ASPEED", {}],
  6966: ["QEMU", {}],
};

/** Their names are the ones that the vendors' own tools print. */
const NAMING_LIBRARIES = ["nvml", "cuda", "acl", "dcmi"];

/** Empty when nothing is known of it. */
export function productName(node: MachineNode): string {
  const fromLibrary = node.origins.find(({ reading, part }) => part.model && NAMING_LIBRARIES.includes(reading.kind));
  if (fromLibrary) return fromLibrary.part.model as string;
  const [vendor, device] = [node.value(Node.Vendor), node.value(Node.Device)];
  const [maker, products] = PRODUCTS[vendor ?? -1] ?? [];
  const product = products?.[device ?? -1];
  if (product) return `${maker} ${product}`;
  if (node.part.model || !vendor) return node.part.model ?? "";
  return [maker, device === null ? "" : `[${hex(vendor, 4)}:${hex(device, 4)}]`].filter(Boolean).join(" ");
}
