// acs, iommu and near-nic: whether accelerators and NICs can reach each other by the short way.
import { CONNECTX8_DMA, isNvlinkModule, partId, ridesOnC2c } from "../known-parts";
import { ABSENT, Connection, Flag, Kind, NONE, Node, PcieClass, Role, UNKNOWN } from "../layout";
import { Case, CoreRule } from "../layout-check";
import { Detail, PASSED_THROUGH, Severity } from "../layout-details";

import { isRooted } from "../pair";
import { AcsControl } from "../registers";
import { filled } from "../table";
import { Inspection, Tally } from "./inspection";

/** How many of each sort of device are at or below each node, and the topmost switch above it. */
class Census {
  accelerators: StaticArray<i32>;
  /** Accelerators with no fabric link to another, which reach their peers over PCIe. */
  unlinked: StaticArray<i32>;
  nics: StaticArray<i32>;
  topSwitch: StaticArray<i32>;
  nicCount: i32 = 0;
  unlinkedCount: i32 = 0;

  constructor(inspection: Inspection) {
    const machine = inspection.machine;
    const accelerators = filled(machine.count, 0);
    const unlinked = filled(machine.count, 0);
    const nics = filled(machine.count, 0);
    const topSwitch = filled(machine.count, NONE);
    this.accelerators = accelerators;
    this.unlinked = unlinked;
    this.nics = nics;
    this.topSwitch = topSwitch;
    for (let at = 0; at < inspection.accelerators.length; at++) {
      accelerators[inspection.accelerators[at]] = 1;
      unlinked[inspection.accelerators[at]] = 1;
    }
    for (let row = 0; row < machine.connections.rows; row++) {
      if (machine.connections.get(Connection.Fabric, row) <= 0) continue;
      unlinked[machine.connections.get(Connection.A, row)] = 0;
      unlinked[machine.connections.get(Connection.B, row)] = 0;
    }
    for (let rank = 0; rank < machine.count; rank++) {
      const node = machine.atRank(rank);
      const above = machine.parent(node) == NONE ? NONE : topSwitch[machine.parent(node)];
      topSwitch[node] = above == NONE && machine.isSwitch(node) ? node : above;
      // A dead NIC has a finding of its own.
      const isDeadNic = machine.has(node, Flag.Lost) && machine.kind(node) == Kind.Nic;
      nics[node] = i32(inspection.isRdmaNic(node) || isDeadNic || partId(machine, node) == CONNECTX8_DMA);
      this.nicCount += nics[node];
      this.unlinkedCount += unlinked[node];
    }
    for (let rank = machine.count - 1; rank >= 0; rank--) {
      const node = machine.atRank(rank);
      const parent = machine.parent(node);
      if (parent == NONE) continue;
      accelerators[parent] += accelerators[node];
      unlinked[parent] += unlinked[node];
      nics[parent] += nics[node];
    }
  }

  /** Whether something below `port` would exchange data, inside the switches, with something beside it. */
  hasPeersAcross(port: i32): bool {
    const top = this.topSwitch[port];
    if (top == NONE) return false;
    const beside = this.accelerators[top] - this.accelerators[port];
    const talksOverPcie = this.nics[port] + this.unlinked[port] > 0;
    const besideOverPcie = this.nics[top] - this.nics[port] + this.unlinked[top] - this.unlinked[port] > 0;
    return (talksOverPcie && beside > 0) || (besideOverPcie && this.accelerators[port] > 0);
  }
}

/** Guests, their hosts, and Grace with ConnectX-8 cannot work without ACS and the IOMMU. */
function needsIsolation(inspection: Inspection): bool {
  const machine = inspection.machine;
  for (let node = 0; node < machine.count; node++) {
    if (partId(machine, node) == CONNECTX8_DMA) return true;
    if (machine.isEndpoint(node) && inspection.detail(Detail.Driver, node) == PASSED_THROUGH) return true;
  }
  return machine.isGuest;
}

function checkAcs(inspection: Inspection, census: Census): void {
  const machine = inspection.machine;
  const hasModules = inspection.accelerators.length > 0 && isNvlinkModule(machine, inspection.accelerators[0]);
  for (let rank = 0; rank < machine.count; rank++) {
    const port = machine.atRank(rank);
    // Traffic between root ports crosses the root complex anyway, but on some platforms ACS there hangs it.
    const isRoot =
      !hasModules &&
      machine.role(port) == Role.RootPort &&
      census.unlinked[port] > 0 &&
      census.unlinked[port] < census.unlinkedCount;
    const isBetween =
      machine.role(port) == Role.Downstream && !machine.has(port, Flag.InsideGpu) && census.hasPeersAcross(port);
    if (!isRoot && !isBetween) continue;
    const control = machine.get(Node.Acs, port);
    if (control == UNKNOWN) inspection.unchecked(CoreRule.Acs, port);
    else if (control == ABSENT || !(control & AcsControl.Redirects)) inspection.fine(CoreRule.Acs);
    else if (isRoot) inspection.fault(CoreRule.Acs, 0, Severity.Info, port, control, -1, Case.Doubtful);
    else inspection.fault(CoreRule.Acs, census.topSwitch[port], Severity.Warning, port, control);
  }
}

function checkIsolation(inspection: Inspection, census: Census): void {
  const machine = inspection.machine;
  const accelerators = inspection.accelerators;
  if (needsIsolation(inspection) || accelerators.length + min(census.nicCount, 1) < 2) return;
  checkAcs(inspection, census);
  const byVendor = new Tally();
  for (let at = 0; at < accelerators.length; at++) byVendor.add(machine.get(Node.Vendor, accelerators[at]));
  for (let at = 0; at < accelerators.length; at++) {
    const node = accelerators[at];
    if (!machine.has(node, Flag.Positioned)) inspection.unchecked(CoreRule.Acs, node);
    // A workstation's GPU exchanges nothing with another maker's integrated graphics.
    const hasPeers = census.nicCount > 0 || byVendor.get(machine.get(Node.Vendor, node)) > 1;
    if (!hasPeers || ridesOnC2c(machine, node)) continue;
    const translated = inspection.detail(Detail.Translated, node);
    if (translated == UNKNOWN) inspection.unchecked(CoreRule.Iommu, node);
    else if (translated) inspection.fault(CoreRule.Iommu, 0, Severity.Warning, node);
    else inspection.fine(CoreRule.Iommu);
  }
}

enum Nearness {
  Far,
  HostBridge,
  Switch,
}

function nearnessOfClasses(classes: i32): Nearness {
  return classes < PcieClass.Phb ? Nearness.Switch : classes == PcieClass.Phb ? Nearness.HostBridge : Nearness.Far;
}

/** How near each accelerator's nearest RDMA NIC is, or UNKNOWN. */
function findNearness(inspection: Inspection, census: Census): StaticArray<i32> {
  const machine = inspection.machine;
  const nearness = filled(machine.count, UNKNOWN);
  for (let at = 0; at < inspection.accelerators.length; at++) {
    const node = inspection.accelerators[at];
    const top = census.topSwitch[node];
    const root = machine.get(Node.Root, node);
    if (!isRooted(machine, node)) continue;
    const onHostBridge = machine.role(root) == Role.HostBridge && census.nics[root] > 0;
    nearness[node] =
      top != NONE && census.nics[top] > 0 ? Nearness.Switch : onHostBridge ? Nearness.HostBridge : Nearness.Far;
  }
  for (let row = 0; row < machine.connections.rows; row++) {
    const a = machine.connections.get(Connection.A, row);
    const b = machine.connections.get(Connection.B, row);
    const node = inspection.isRdmaNic(a) ? b : inspection.isRdmaNic(b) ? a : NONE;
    if (node != NONE)
      nearness[node] = max(nearness[node], nearnessOfClasses(machine.connections.get(Connection.Classes, row)));
  }
  return nearness;
}

/** A tree that is not whole, such as NCCL's, has only the NICs that one job used. nvidia-smi lists them all. */
function mayLackNics(inspection: Inspection, node: i32): bool {
  return !inspection.listsEverything && isRooted(inspection.machine, node);
}

function checkNearNics(inspection: Inspection, census: Census): void {
  const machine = inspection.machine;
  const accelerators = inspection.accelerators;
  const nearness = findNearness(inspection, census);
  const siblings = new Tally();
  const nearest = new Tally();
  const withNearest = new Tally();
  for (let at = 0; at < accelerators.length; at++)
    nearest.raise(partId(machine, accelerators[at]), nearness[accelerators[at]]);
  for (let at = 0; at < accelerators.length; at++) {
    const model = partId(machine, accelerators[at]);
    siblings.add(model);
    withNearest.add(model, i32(nearness[accelerators[at]] == nearest.get(model)));
  }
  for (let at = 0; at < accelerators.length; at++) {
    const node = accelerators[at];
    const model = partId(machine, node);
    // One NIC for a whole machine is near some accelerators and far from others by design.
    const isCustom = withNearest.get(model) * 2 > siblings.get(model);
    if (nearness[node] == UNKNOWN) inspection.unchecked(CoreRule.NearNic, node);
    else if (nearness[node] == nearest.get(model) || !isCustom) inspection.fine(CoreRule.NearNic);
    else if (mayLackNics(inspection, node)) inspection.unchecked(CoreRule.NearNic, node);
    else inspection.fault(CoreRule.NearNic, model, Severity.Warning, node, withNearest.get(model), siblings.get(model));
  }
}

export function checkPeerTraffic(inspection: Inspection): void {
  const census = new Census(inspection);
  checkIsolation(inspection, census);
  if (census.nicCount > 0) checkNearNics(inspection, census);
}
