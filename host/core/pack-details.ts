import { ABSENT, Flag, Node } from "../../assembly/layout.js";
import { Detail, Driver } from "../../assembly/layout-details.js";
import type { Machine } from "./machine.js";
import type { MachineNode } from "./node.js";
import { slotIdentity } from "./pack-nodes.js";
import { type Interner, Table } from "./table.js";
import { isInPod, isRealCluster } from "./vendor-fields.js";

const DRIVERS = new Map([
  ["vfio-pci", Driver.PassThrough],
  ["pci-stub", Driver.PassThrough],
  ["pciback", Driver.PassThrough],
  ["nvgrace_gpu_vfio_pci", Driver.PassThrough],
  ["mlx5_vfio_pci", Driver.PassThrough],
  ["nvidia", Driver.Nvidia],
]);

const PROBING = ["nvml", "cuda", "dcmi", "lspci"];

/** Codes and counters may pass what a cell holds. */
const capped = (value: number | undefined): number | undefined => value && Math.min(value >>> 0, 2 ** 31 - 1);
const bit = (value: boolean | undefined): number | undefined => (value === undefined ? undefined : Number(value));

/** QEMU names a host bridge after its bus number, which makes the path no better than the number. */
function stableFirmwarePath({ part: { firmwarePath, address } }: MachineNode): string | undefined {
  const bus = address?.slice(-2).toUpperCase();
  return bus !== "00" && firmwarePath?.endsWith(`PC${bus}`) ? undefined : firmwarePath;
}

function ownSlot(node: MachineNode): string | undefined {
  const claim = node.value(Node.Slot);
  if (claim === null || claim === node.parent?.value(Node.Slot) || node.has(Flag.SlotRepeats)) return undefined;
  return node.slot && slotIdentity(node.slot);
}

function packNode(table: Table, node: MachineNode, intern: Interner): void {
  const { part, index, serials } = node;
  const set = (column: Detail, value: number | undefined): void => table.set(column, index, value);
  set(Detail.SlotName, intern(ownSlot(node)));
  set(Detail.FirmwarePath, intern(stableFirmwarePath(node)));
  set(Detail.PcieSerial, intern(serials.pcie));
  set(Detail.CorrectedErrors, capped(part.errors?.correctable));
  set(Detail.NonFatalErrors, capped(part.errors?.nonFatal));
  set(Detail.FatalErrors, capped(part.errors?.fatal));
  if (!node.isEndpoint) return;

  set(Detail.Uuid, intern(serials.uuid));
  set(Detail.ChipSerial, intern(serials.chip));
  set(Detail.BoardSerial, intern(serials.board));
  set(Detail.Guid, intern(serials.guid));
  set(Detail.Mac, intern(serials.mac));
  set(Detail.RdmaName, intern(part.interfaces?.find(({ type }) => type === "rdma")?.name));
  const { nvml, aclPhysical, acl, rocm } = part.indices ?? {};
  set(Detail.Ordinal, nvml ?? aclPhysical ?? acl ?? rocm ?? (part.address ? undefined : index));
  set(
    Detail.Driver,
    part.driver === null ? ABSENT : part.driver === undefined ? undefined : (DRIVERS.get(part.driver) ?? Driver.Other),
  );
  // Where sysfs is whole enough to show drivers, a device in no group has no IOMMU.
  const hasNoIommu =
    part.iommuGroup === undefined && part.driver !== undefined && node.origins[0].reading.kind === "sysfs";
  set(Detail.Translated, hasNoIommu ? 0 : bit(part.iommuType?.startsWith("DMA")));
  set(
    Detail.Probed,
    bit(part.config !== undefined || node.origins.some(({ reading }) => PROBING.includes(reading.kind))),
  );
  set(Detail.Management, bit(part.management));
  set(Detail.TwinKey, intern(part.twinKey));
  set(Detail.Nvlinks, part.nvlinks?.total);
  set(Detail.ActiveNvlinks, part.nvlinks?.active);
  set(Detail.Mig, bit(part.mig));

  const { fabric, npu } = part;
  if (fabric) {
    if (fabric.cluster !== undefined)
      set(Detail.Cluster, isRealCluster(fabric.cluster) ? intern(fabric.cluster) : ABSENT);
    for (const [type, id] of (fabric.cliques ?? []).entries()) set(Detail.Clique + type, intern(id?.toString()));
    set(Detail.FabricState, capped(fabric.state));
    set(Detail.FabricStatus, capped(fabric.status));
    set(Detail.HealthMask, fabric.healthMask && fabric.healthMask & 0x7fffffff);
    set(Detail.HealthSummary, capped(fabric.healthSummary));
  }
  if (npu) {
    const inPod = isInPod(npu);
    if (inPod === false) set(Detail.Pod, ABSENT);
    if (inPod) {
      set(Detail.Pod, capped(npu.pod));
      set(Detail.PodServer, capped(npu.server));
      set(Detail.Sdid, intern(npu.sdid?.toString()));
    }
    set(Detail.NpuHealth, capped(npu.health));
    set(Detail.NpuNetworkHealth, capped(npu.networkHealth));
  }
}

/** Give the machines of one job the same `intern`. */
export function packDetails(machine: Machine, intern: Interner): Table {
  const table = new Table(Detail.Columns, machine.nodes.length);
  for (const node of machine.nodes) packNode(table, node, intern);
  return table;
}
