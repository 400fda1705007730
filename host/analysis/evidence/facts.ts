// The facts that are shown of a device, and the tags of the records that each rests on.

import { readConnections } from "../../core/connection.js";
import type { MachineNode } from "../../core/machine.js";
import { hex } from "../../model/address.js";
import type { Interface } from "../../model/facts.js";
import { formatBytes, formatLink, indexNames, linkText, listOf } from "../../wording/words.js";
import { summarizeLink } from "../summaries.js";
import type { TaggedRecord } from "./types.js";

export interface FactDefinition {
  name: string;
  value: string;
  rests(record: TaggedRecord): boolean;
  /** Whose records to look in, if not just the device's own: a link has two ends. */
  nodes?: MachineNode[];
}

const tagged = (pattern: RegExp) => (record: TaggedRecord) => pattern.test(record.tag);

const ADDRESS = tagged(
  /^address$|^title line|busid|bridge_pci|GetPciInfo_|pcie_info|DEVPKEY_Device_(Address|BusNumber)/i,
);
const PRODUCT = tagged(/^title line|GetName|chip_info|^(PCIDevice|PCIVendor|GPUModel)$|DeviceDesc/);
const IDS = tagged(
  /^(vendor|device|modalias|pci_type|title line)|^(Vendor|Device) ID|GetPciInfo_|pcie_info|HardwareIds/,
);
const CLASS = tagged(/^(class|pci_type|Class Code|title line)$|BaseClass|SubClass/);
const ROLE = tagged(/^PCI Express Capabilities|Express \(v|^bridge_type|PciDevice_DeviceType/);
const LINK = tagged(/^(current_|pci_)?link_|^Link Status|^LnkSta:|CurrPcieLink|CurrentLink/);
const MOST_LINK = tagged(/^max_link_|^Link Capabilities|^LnkCap:|MaxPcieLink|MaxLink|^link_/);
const SLOT = tagged(/^physical slot|^Slot Capabilities|^Slot #|^PCISlot|UINumber/i);
const NUMA = tagged(/^numa.node|^locality|MemoryAffinity|matrix row|Numa_/i);
const CPUS = tagged(/^local_cpu|^locality|CpuAffinity|matrix row/);
const SERIALS = tagged(/(?<!Cluster)uuid|serial|guid$|\/address$|^unique_id|^vpd|^MAC$|\[SN\]|die_|elabel/i);
const INDICES = tagged(
  /matrix row|^<object> (nvml|cuda|rsmi|opencl)|HandleByIndex|MinorNumber|^cuDeviceGet$|DevIdBy|logic_?id|phy_?id|^<gpu>|^kfd node/,
);
const FABRIC_LINKS = tagged(
  /^fabric matrix|NvLink|FieldValues|DevicesTopo|^xgmi|^<(nvlink|xgmi|c2c)>|matrix row|XGMIPeers/,
);

const ATTRIBUTE_TAGS: [name: RegExp, tag: RegExp][] = [
  [/^Fabric (registration|health)/, /GpuFabricInfo/],
  [/^SuperPoD/, /SUPER_POD|get_device_info/],
  [/^Health/, /device_health/],
  [/^Network port/, /network_health/],
  [/^MIG mode/, /MigMode/],
  [/^CPU affinity/, /CpuAffinity/],
  [/^Memory affinity/, /MemoryAffinity/],
  [/^PCIe replays/, /ReplayCounter/],
  [/^Highest PCIe generation/, /GetMaxPcieLinkGeneration/],
  [/^Module id/, /ModuleId/],
  [/^(Chassis|Tray|Host in)/, /PlatformInfo/],
  [/^CUDA peer/, /^cu.*(P2P|AccessPeer)/],
  [/^Peers with P2P/, /P2PStatus/],
  [/^NVLink version/, /NvLinkVersion/],
  [/NVLink|C2C/, /FieldValues/],
  [/^NUMA node of its own/, /NumaNodeId/],
  [/^Compute capability/, / (major|minor)$/],
  [/^Multiprocessors/, / multiprocessors$/],
  [/^Multi-GPU board/, / (multiGpuBoard|boardGroup)$/],
  [/^GPUDirect RDMA/, / gpuDirectRdma$/],
  [/^Fabric memory handles/, / fabricHandles$/],
  [/^Multicast/, / multicast$/],
  [/^Nearest host NUMA/, / hostNuma$/],
  [/^On one chip/, / PHY_CHIP_ID$/],
  [/^Runs one system/, / SMP_ID$/],
  [/^Product/, /elabel/],
  [/^Chip version/, /chip_info/],
  [/^link limit/, /^link_/],
  [/^GPU NUMA ID/, /matrix row/],
  [/^OpenCL/, /^clGet/],
];

function describeInterface({ type, state, gigabits, ports = [] }: Interface): string {
  const rate = (speed?: number): unknown => speed && `${speed} Gb/s`;
  const portTexts = ports.map((port) =>
    [`port ${port.number}`, port.state, port.physicalState, rate(port.gigabits), port.linkLayer]
      .filter(Boolean)
      .join(" "),
  );
  return [type, state, rate(gigabits), ...portTexts].filter(Boolean).join(", ");
}

function fabricPeers(node: MachineNode): string {
  const peers = new Map<string, string[]>();
  for (const { a, b, link, isFabric, stated } of readConnections(node.machine)) {
    if ((a !== node && b !== node) || !link || !(isFabric || stated?.aclMask)) continue;
    peers.set(link, [...(peers.get(link) ?? []), (a === node ? b : a).label]);
  }
  return [...peers].map(([link, labels]) => `${link} to ${listOf(labels, 16)}`).join("; ");
}

function slotNodes(node: MachineNode): MachineNode[] {
  let holder = node;
  while (holder.parent && holder.parent.slot?.name === node.slot?.name) holder = holder.parent;
  return [node, holder.card, ...(holder.parent ? [holder.parent] : [])];
}

function attributeFacts({ part }: MachineNode): FactDefinition[] {
  return (part.attributes ?? []).map(({ name, value, unit, note }) => {
    const pattern = ATTRIBUTE_TAGS.find(([names]) => names.test(name))?.[1];
    // A short value would match by chance.
    const holdsValue = ({ raw }: TaggedRecord): boolean =>
      String(value).length > 4 && value !== null && raw.includes(String(value));
    return {
      name,
      value:
        value === null
          ? (note ?? "not known")
          : [value, unit, note && `(${note})`].filter((one) => one !== undefined).join(" "),
      rests: (record) => record.tag.endsWith(` ${name}`) || (pattern ? pattern.test(record.tag) : holdsValue(record)),
    };
  });
}

export function factDefinitions(node: MachineNode): FactDefinition[] {
  const { part, link, parent } = node;
  const fact = (
    name: string,
    value: unknown,
    rests: FactDefinition["rests"],
    nodes?: MachineNode[],
  ): FactDefinition[] =>
    value === undefined || value === null || value === "" || value === false
      ? []
      : [{ name, value: String(value), rests, nodes }];
  const inHex = (value: number | null, digits: number): string | undefined =>
    value === null ? undefined : hex(value, digits);
  const owner = node.linkOwner ?? node;
  const ends = parent?.role.endsWith("-port") ? [owner, parent] : [owner];
  const errors = Object.entries(part.errors ?? {}).filter(([, count]) => count !== undefined);
  const cliques = part.fabric?.cliques?.map((id) => id ?? "none").join(", ");
  return [
    ...fact("Address", node.address, ADDRESS),
    ...fact("Product", node.name, (record) => PRODUCT(record) || IDS(record)),
    ...fact("Role", !node.isEndpoint && node.role.replace("-", " "), ROLE),
    ...fact("Slot", node.slot?.name, SLOT, slotNodes(node)),
    ...fact("PCIe link", linkText(summarizeLink(link)), LINK, ends),
    ...fact("Both ends can do", link && formatLink(link.capableSpeed, link.capableWidth), MOST_LINK, ends),
    ...fact("Fabric links", fabricPeers(node), FABRIC_LINKS),
    ...fact(
      "NVLinks",
      part.nvlinks && `${part.nvlinks.active} of ${part.nvlinks.total} up`,
      tagged(/NvLinkState|FieldValues/),
    ),
    ...fact(
      "Cluster and cliques",
      part.fabric?.cluster && `${part.fabric.cluster}; ${cliques ?? "not known"}`,
      tagged(/Fabric|Clique/),
    ),
    ...fact("NUMA node", node.numa ?? (node.nearNuma !== null && `${node.nearNuma}, from its surroundings`), NUMA),
    ...fact("Near CPUs", node.cpus, CPUS),
    ...(part.interfaces ?? []).flatMap((one) =>
      fact(
        one.name,
        describeInterface(one),
        ({ tag, raw }) =>
          tag.includes(`/${one.name}/`) || raw.includes(`"${one.name}"`) || raw.split(/\s/).includes(one.name),
      ),
    ),
    ...fact(
      "Indices",
      indexNames({ ...part.indices })
        .filter((name) => !name.endsWith("undefined"))
        .join(", "),
      INDICES,
    ),
    ...fact(
      "Serials",
      Object.entries(node.serials)
        .flatMap(([kind, value]) => (value ? `${kind} ${value}` : []))
        .join(", "),
      SERIALS,
    ),
    ...fact(
      "Memory",
      part.memoryBytes && formatBytes(part.memoryBytes),
      tagged(/MemoryInfo|TOTAL_GLOBAL_MEM|VRAMSize|GlobalMemorySize/),
    ),
    ...fact(
      "Vendor and device",
      inHex(node.vendorId, 4) && `${inHex(node.vendorId, 4)}:${inHex(node.deviceId, 4) ?? "????"}`,
      IDS,
    ),
    ...fact("Class", inHex(node.classCode, 6), CLASS),
    ...fact("Driver", part.driver === null ? "none" : part.driver, tagged(/^driver$|^Kernel driver|Device_Service/)),
    ...fact("ACS control", inHex(node.acsControl, 4)?.replace(/^/, "0x"), tagged(/^ACS Control|^ACSCtl/)),
    ...fact(
      "IOMMU group",
      part.iommuGroup !== undefined && `${part.iommuGroup} ${part.iommuType ?? ""}`.trim(),
      tagged(/^iommu.group/i),
    ),
    ...fact(
      "PCIe errors",
      errors.map(([kind, count]) => `${count} ${kind.replace("nonF", "non-f")}`).join(", "),
      tagged(/^aer_dev/),
    ),
    ...fact("Physical function", node.physicalFunction?.address, tagged(/^physfn/)),
    ...attributeFacts(node),
  ];
}
