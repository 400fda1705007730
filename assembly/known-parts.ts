// What particular vendors' ids mean for the topology. Ids are from pci.ids.
import { Flag, Kind, NONE, Node, UNKNOWN } from "./layout";
import { Machine } from "./machine";

export enum Vendor {
  Broadcom = 0x1000,
  Ati = 0x1002,
  Ibm = 0x1014,
  Amd = 0x1022,
  Plx = 0x10b5,
  Nvidia = 0x10de,
  Mellanox = 0x15b3,
  Huawei = 0x19e5,
  Virtio = 0x1af4,
  Qemu = 0x1b36,
  Amazon = 0x1d0f,
  Intel = 0x8086,
}

export function partId(machine: Machine, node: i32): u32 {
  return ((<u32>machine.get(Node.Vendor, node)) << 16) | (<u32>machine.get(Node.Device, node) & 0xffff);
}

/** ASPEED, Matrox, XGI, Silicon Motion, Cirrus, Bochs, VMware, Microsoft, VirtualBox, QEMU, Amazon, Huawei. */
const CONSOLE_VENDORS: StaticArray<i32> = [
  0x1a03, 0x102b, 0x18ca, 0x126f, 0x1013, 0x1234, 0x15ad, 0x1414, 0x80ee, 0x1b36, 0x1d0f, 0x19e5,
];
const ATI_SERVER_CONSOLES: StaticArray<u32> = [0x1002515e, 0x10024752];
const BROADCOM_PLACEHOLDERS: StaticArray<u32> = [0x100000b2, 0x100002b2, 0x1000c010, 0x1000c012];
const AWS_NEURON: StaticArray<u32> = [0x1d0f7064, 0x1d0f7164, 0x1d0f7264, 0x1d0f7364, 0x1d0f7564, 0x1d0f7565];
const AMD_GPU_UPSTREAM_PORTS: StaticArray<u32> = [0x10221470, 0x10021478, 0x100214a0, 0x102214c7, 0x10221500];
const INTEL_GPU_UPSTREAM_PORTS: StaticArray<u32> = [0x80864fa0, 0x80864fa1, 0x8086e2ff];
const PCIE_TO_PCI_BRIDGES: StaticArray<u32> = [
  0x1b211080, 0x1a031150, 0x104c8231, 0x104c8240, 0x10b58111, 0x10b58112, 0x10b58114, 0x1b36000e, 0x12838892,
  0x12838893, 0x12d8e110, 0x12d8e111, 0x12d8e130, 0x8086244e,
];
/** The i440FX host bridge, and VMware's, Hyper-V's, Bochs's and EC2's emulated parts. */
const EMULATED_PARTS: StaticArray<u32> = [0x80861237, 0x15ad0790, 0x15ad07a0, 0x14145353, 0x12341111, 0x1d0f1111];
/** First and last ids of the GPUs in a superchip: the driver's detect-self-hosted.h, and GB10. */
const SUPERCHIP_GPUS: StaticArray<u32> = [
  0x10de2340, 0x10de237f, 0x10de2940, 0x10de297f, 0x10de31c0, 0x10de31ff, 0x10de31a1, 0x10de31a1, 0x10de2e12,
  0x10de2e12,
];
/** The SXM2 P100 and V100s, which POWER machines join to the CPU by NVLink. */
const POWER_GPUS: StaticArray<u32> = [0x10de15f9, 0x10de1db1, 0x10de1db5];
/** The virtual functions of Mellanox's, Intel's, Broadcom's, Huawei's and Pensando's NICs. */
const VIRTUAL_FUNCTIONS: StaticArray<u32> = [
  0x15b31004, 0x15b31012, 0x15b31014, 0x15b31016, 0x15b31018, 0x15b3101a, 0x15b3101c, 0x15b3101e, 0x808610ed,
  0x80861515, 0x80861520, 0x8086154c, 0x80861565, 0x80861889, 0x808637cd, 0x14e416c1, 0x14e416dc, 0x14e41806,
  0x14e41807, 0x19e5375e, 0x1dd81003,
];
/** Amazon's EFAs and Slingshot, which call themselves Ethernet. */
const FABRIC_NICS: StaticArray<u32> = [0x1d0fefa0, 0x1d0fefa1, 0x1d0fefa2, 0x1d0fefa3, 0x1d0fefa4, 0x17db0501];
/** The A800 and H800, which are sold with some of their NVLinks turned off. */
const CUT_DOWN_GPUS: StaticArray<u32> = [0x10de20bd, 0x10de20f3, 0x10de2324];
/** SXM modules and superchips, from P100 to GB300. Unlike a PCIe card, each is wired to others by NVLink. */
const NVLINK_MODULES: StaticArray<u32> = [
  0x10de15f9, 0x10de1db1, 0x10de1db5, 0x10de1db8, 0x10de20b0, 0x10de20b2, 0x10de20bd, 0x10de20f3, 0x10de2324,
  0x10de2329, 0x10de232c, 0x10de2330, 0x10de2335, 0x10de2901, 0x10de2941, 0x10de3182, 0x10de31c2,
];
const TESLA_K80: u32 = 0x10de102d;
export const CONNECTX8_DMA: u32 = 0x15b32100;

export function isBridgeClass(classCode: i32): bool {
  const subclass = classCode >> 8;
  return subclass == 0x0604 || subclass == 0x0607 || subclass == 0x0609;
}

export function isSwitchPlaceholder(machine: Machine, node: i32): bool {
  return BROADCOM_PLACEHOLDERS.includes(partId(machine, node));
}

export function isVirtualFunctionId(machine: Machine, node: i32): bool {
  return VIRTUAL_FUNCTIONS.includes(partId(machine, node));
}

export function isFabricNic(machine: Machine, node: i32): bool {
  if (machine.get(Node.Vendor, node) == Vendor.Mellanox || FABRIC_NICS.includes(partId(machine, node))) return true;
  // InfiniBand and fabric controllers; and nvidia-smi, which gives no address, lists no other NICs.
  const subclass = machine.get(Node.Class, node) >> 8;
  return subclass == 0x0207 || subclass == 0x0208 || subclass == 0x0c06 || machine.get(Node.Bus, node) < 0;
}

export function isNvlinkModule(machine: Machine, node: i32): bool {
  return NVLINK_MODULES.includes(partId(machine, node));
}

export function usesAllNvlinks(machine: Machine, node: i32): bool {
  return !CUT_DOWN_GPUS.includes(partId(machine, node));
}

export function isNvSwitch(machine: Machine, node: i32): bool {
  return machine.get(Node.Vendor, node) == Vendor.Nvidia && machine.get(Node.Class, node) >> 8 == 0x0680;
}

/** Whether a GPU's data reaches the CPU by C2C or NVLink, so that its thin PCIe link only controls it. */
export function ridesOnC2c(machine: Machine, node: i32): bool {
  if (machine.get(Node.CpuLinks, node) > 0) return true;
  const id = partId(machine, node);
  for (let at = 0; at < SUPERCHIP_GPUS.length; at += 2) {
    if (id >= SUPERCHIP_GPUS[at] && id <= SUPERCHIP_GPUS[at + 1]) return true;
  }
  if (!POWER_GPUS.includes(id)) return false;
  for (let above = machine.parent(node); above != NONE; above = machine.parent(above)) {
    if (machine.get(Node.Vendor, above) == Vendor.Ibm) return true;
  }
  return false;
}

export function isPcieToPciBridge(machine: Machine, node: i32): bool {
  return PCIE_TO_PCI_BRIDGES.includes(partId(machine, node));
}

export function isAmdGpuUpstream(machine: Machine, node: i32): bool {
  return machine.get(Node.Vendor, node) == Vendor.Ati || AMD_GPU_UPSTREAM_PORTS.includes(partId(machine, node));
}

export function isIntelGpuUpstream(machine: Machine, node: i32): bool {
  return INTEL_GPU_UPSTREAM_PORTS.includes(partId(machine, node));
}

export function isEmulated(machine: Machine, node: i32): bool {
  if (machine.get(Node.Vendor, node) == Vendor.Qemu || EMULATED_PARTS.includes(partId(machine, node))) return true;
  // A discrete GPU always sits below a port; only a hypervisor puts one on a root bus.
  const parent = machine.parent(node);
  const onRootBus = parent != NONE && machine.has(node, Flag.Positioned) && machine.isRoot(parent);
  return onRootBus && machine.get(Node.Vendor, node) == Vendor.Nvidia && machine.get(Node.Class, node) >> 8 == 0x0302;
}

/** Whether the switch is part of the card that `device` is. A GPU below a NIC's switch is another card. */
export function isOwnSwitch(machine: Machine, upstream: i32, device: i32): bool {
  if (machine.has(upstream, Flag.InsideGpu) || isIntelGpuUpstream(machine, upstream)) return true;
  const vendor = machine.get(Node.Vendor, upstream);
  if (vendor == Vendor.Mellanox) return machine.get(Node.Vendor, device) == Vendor.Mellanox;
  return vendor == Vendor.Plx && partId(machine, device) == TESLA_K80;
}

/** Whether a Broadcom switch is the inner level of the chip that `outer` is, by NCCL's reading of the ids. */
export function isInnerBroadcomSwitch(machine: Machine, outer: i32, inner: i32): bool {
  const id = partId(machine, outer);
  if (id != partId(machine, inner)) return false;
  const outerFamily = machine.get(Node.SubsystemDevice, outer) >> 12;
  const innerFamily = machine.get(Node.SubsystemDevice, inner) >> 12;
  if (id == 0x1000c010) return outerFamily == 0xa && innerFamily == 0xa;
  return id == 0x1000c030 && outerFamily == 0 && innerFamily == 1;
}

export function classify(machine: Machine, node: i32): Kind {
  const id = partId(machine, node);
  const vendor = machine.get(Node.Vendor, node);
  const subclass = machine.get(Node.Class, node) >> 8;
  // Intel VMD calls itself a RAID controller, but what matters is the tree below it.
  if (isSwitchPlaceholder(machine, node) || machine.firstChild(node) != NONE) return Kind.Other;
  if (machine.kind(node) != UNKNOWN) return machine.kind(node);
  if (AWS_NEURON.includes(id)) return Kind.Accelerator;
  if (subclass >> 8 == 0x03) {
    const isConsole = CONSOLE_VENDORS.includes(vendor) || ATI_SERVER_CONSOLES.includes(id);
    return isConsole || (vendor == Vendor.Virtio && subclass == 0x0300) ? Kind.Other : Kind.Gpu;
  }
  if (subclass >> 8 == 0x12) {
    return vendor == Vendor.Ati ? Kind.Gpu : vendor == Vendor.Huawei ? Kind.Npu : Kind.Accelerator;
  }
  if (subclass == 0x0b40) {
    // Xeons list their own crypto and queue engines as co-processors, on a root bus.
    const parent = machine.parent(node);
    return vendor == Vendor.Intel && parent != NONE && machine.isRoot(parent) ? Kind.Other : Kind.Accelerator;
  }
  if (subclass >> 8 == 0x02 || subclass == 0x0c06) return Kind.Nic;
  return subclass >> 8 == 0x01 ? Kind.Storage : Kind.Other;
}
