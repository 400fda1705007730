// device-lost, no-driver, not-listed and contradiction.
import { partId, Vendor } from "../known-parts";
import { ABSENT, Connection, Flag, Kind, Library, NONE, Node, PcieClass, System, UNKNOWN } from "../layout";
import { Case, Rule } from "../layout-check";
import { Detail, Driver, Severity } from "../layout-details";
import { Machine } from "../machine";
import { Inspection, Tally } from "./inspection";

const NVME = 0x0108;

/** A chipset's unused SATA controller does without one. */
function needsDriver(machine: Machine, node: i32): bool {
  if (machine.has(node, Flag.FabricSwitch) || machine.get(Node.Class, node) >> 8 == NVME) return true;
  return machine.kind(node) <= Kind.Nic;
}

function checkDriver(inspection: Inspection, node: i32, driven: Tally): void {
  const machine = inspection.machine;
  const driver = inspection.detail(Detail.Driver, node);
  if (driver >= 0 || machine.get(Node.SeenBy, node) != 0) inspection.fine(Rule.NoDriver);
  else if (driver == UNKNOWN) inspection.unchecked(Rule.NoDriver, node);
  else {
    // A desktop's spare graphics and a NIC that nobody cabled are often left without one.
    const isForCompute =
      machine.kind(node) == Kind.Npu ||
      (machine.kind(node) == Kind.Gpu && machine.get(Node.Class, node) >> 8 != 0x0300);
    const isSure =
      isForCompute ||
      driven.get(partId(machine, node)) > 0 ||
      (machine.kind(node) == Kind.Gpu && machine.get(Node.Vendor, node) == Vendor.Nvidia);
    inspection.fault(Rule.NoDriver, partId(machine, node), isSure ? Severity.Error : Severity.Warning, node);
  }
}

/** `unplaced` are the libraries that gave some device no address, which may be this very one. */
function checkListed(inspection: Inspection, node: i32, unplaced: i32): void {
  const machine = inspection.machine;
  const driver = inspection.detail(Detail.Driver, node);
  const isNvidia = machine.kind(node) == Kind.Gpu && machine.get(Node.Vendor, node) == Vendor.Nvidia;
  const libraries = isNvidia ? Library.Nvml : machine.kind(node) == Kind.Npu ? Library.Acl | Library.Dcmi : 0;
  const isAnothers = driver == ABSENT || driver == Driver.PassThrough || (isNvidia && driver == Driver.Other);
  if (libraries == 0 || isAnothers) return;
  const complete = libraries & machine.fact(System.CompleteLibraries) & ~unplaced;
  if (machine.get(Node.SeenBy, node) & libraries) {
    // With no view of the bus, a device that the driver dropped would not be here at all.
    if (inspection.listsEverything) inspection.fine(Rule.NotListed);
    else inspection.unchecked(Rule.NotListed, node);
  } else if (complete) inspection.fault(Rule.NotListed, node, Severity.Error, node, complete);
  else inspection.unchecked(Rule.NotListed, node);
}

/** Healthy tools differ on where a switch or a NUMA node ends; they do not differ on whether a host bridge is crossed. */
function checkContradictions(inspection: Inspection): void {
  const connections = inspection.machine.connections;
  for (let row = 0; row < connections.rows; row++) {
    const stated = connections.get(Connection.StatedClasses, row);
    const a = connections.get(Connection.A, row);
    if (stated == UNKNOWN || inspection.machine.parent(a) == NONE) continue;
    const both = stated | connections.get(Connection.Classes, row);
    const isTolerable = both < PcieClass.Phb || (both & (PcieClass.Pix | PcieClass.Pxb)) == 0;
    if (connections.get(Connection.Contradicts, row) == 0 || isTolerable) inspection.fine(Rule.Contradiction);
    else
      inspection.fault(
        Rule.Contradiction,
        0,
        Severity.Warning,
        a,
        -1,
        -1,
        Case.Usual,
        connections.get(Connection.B, row),
      );
  }
}

export function checkDevices(inspection: Inspection): void {
  const machine = inspection.machine;
  const driven = new Tally();
  let unplaced = 0;
  // A library cannot give the address of what it has lost, so each of these is there a second time.
  let lostOnBus = 0;
  for (let node = 0; node < machine.count; node++) {
    const isUnlisted = machine.get(Node.SeenBy, node) == 0 && machine.get(Node.Bus, node) >= 0;
    if (isUnlisted && machine.has(node, Flag.Lost) && machine.isAccelerator(node)) lostOnBus++;
    if (inspection.detail(Detail.Driver, node) >= 0) driven.add(partId(machine, node));
    if (machine.get(Node.Bus, node) < 0) unplaced |= machine.get(Node.SeenBy, node);
  }
  for (let rank = 0; rank < machine.count; rank++) {
    const node = machine.atRank(rank);
    if (!machine.has(node, Flag.CarriesImportant) || machine.has(node, Flag.Declared)) continue;
    if (machine.has(node, Flag.Lost) && (machine.get(Node.Bus, node) >= 0 || lostOnBus-- <= 0))
      inspection.fault(Rule.DeviceLost, machine.topmostLost(node), Severity.Error, node);
    if (!inspection.isLive(node)) continue;
    if (inspection.detail(Detail.Probed, node) == 1) inspection.fine(Rule.DeviceLost);
    else inspection.unchecked(Rule.DeviceLost, node, machine.has(node, Flag.Suspended) ? Case.Asleep : Case.Usual);
    if (needsDriver(machine, node)) checkDriver(inspection, node, driven);
    checkListed(inspection, node, unplaced);
  }
  checkContradictions(inspection);
}
