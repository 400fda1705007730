import { Node } from "../../assembly/layout.js";
import { hex } from "./address.js";
import type { MachineNode } from "./node.js";

/** Common accelerators, NICs and switches, so that a snapshot with no names of its own still reads well. */
export const PRODUCTS: Record<number, [vendor: string, products: Record<number, string>]> = {
  0x10de: ["NVIDIA", {
    0x102d: "Tesla K80", 0x15f8: "Tesla P100 PCIe", 0x15f9: "Tesla P100 SXM2", 0x1db1: "Tesla V100 SXM2", 0x1db4: "Tesla V100 PCIe",
    0x1db5: "Tesla V100 SXM2", 0x1db6: "Tesla V100 PCIe", 0x1db8: "Tesla V100 SXM3", 0x1eb8: "Tesla T4", 0x20b0: "A100 SXM4 40GB",
    0x20b2: "A100 SXM4 80GB", 0x20b5: "A100 PCIe 80GB", 0x20f1: "A100 PCIe 40GB", 0x20b7: "A30", 0x2235: "A40", 0x2236: "A10",
    0x2321: "H100L 94GB", 0x2324: "H800", 0x2329: "H20", 0x2330: "H100 SXM5", 0x2331: "H100 PCIe", 0x2335: "H200 SXM", 0x233b: "H200 NVL",
    0x2342: "GH200", 0x2684: "GeForce RTX 4090", 0x26b1: "RTX 6000 Ada", 0x26b5: "L40", 0x26b9: "L40S", 0x27b8: "L4", 0x2901: "B200", 0x2941: "GB200",
    0x1ac2: "NVSwitch", 0x1af1: "NVSwitch", 0x22a3: "NVSwitch",
  }],
  0x1002: ["AMD", { 0x738c: "Instinct MI100", 0x7408: "Instinct MI250X", 0x740c: "Instinct MI250", 0x740f: "Instinct MI210", 0x74a0: "Instinct MI300A", 0x74a1: "Instinct MI300X", 0x74a5: "Instinct MI325X" }],
  0x19e5: ["Huawei", { 0xd100: "Ascend 310", 0xd500: "Ascend 310P", 0xd801: "Ascend 910", 0xd802: "Ascend 910B", 0xd803: "Ascend 910_93", 0xd806: "Ascend 950" }],
  0x15b3: ["Mellanox", {
    0x1003: "ConnectX-3", 0x1013: "ConnectX-4", 0x1015: "ConnectX-4 Lx", 0x1017: "ConnectX-5", 0x1019: "ConnectX-5 Ex", 0x101b: "ConnectX-6", 0x101d: "ConnectX-6 Dx",
    0x101f: "ConnectX-6 Lx", 0x1021: "ConnectX-7", 0x1023: "ConnectX-8", 0x1979: "ConnectX-7", 0xa2d6: "BlueField-2", 0xa2dc: "BlueField-3",
  }],
  0x1000: ["Broadcom", { 0xc010: "PEX880xx", 0xc030: "PEX890xx" }],
  0x10b5: ["PLX", { 0x8747: "PEX 8747", 0x8780: "PEX 8780", 0x8796: "PEX 8796", 0x9797: "PEX 9797" }],
  0x8086: ["Intel", { 0x10d3: "82574L", 0x1521: "I350", 0x1533: "I210", 0x1592: "E810-C", 0x37d2: "X722", 0x225c: "Xeon Phi" }],
  0x1d0f: ["Amazon", { 0xec20: "Elastic Network Adapter", 0xefa0: "Elastic Fabric Adapter", 0xefa1: "Elastic Fabric Adapter", 0xefa2: "Elastic Fabric Adapter" }],
  0x1bcf: ["NEC", { 0x001c: "Vector Engine" }],
  0x1af4: ["Virtio", { 0x1050: "GPU", 0x1041: "network device", 0x1000: "network device" }],
  0x1022: ["AMD", {}],
  0x1014: ["IBM", {}],
  0x104c: ["Texas Instruments", {}],
  0x10ec: ["Realtek", {}],
  0x11f8: ["Microchip", {}],
  0x144d: ["Samsung", {}],
  0x14e4: ["Broadcom", {}],
  0x17db: ["Cray", {}],
  0x1a03: ["ASPEED", {}],
  0x1b36: ["QEMU", {}],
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
