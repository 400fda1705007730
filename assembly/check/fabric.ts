// nvlink and npu-link.
import { isNvlinkModule, partId, usesAllNvlinks, Vendor } from "../known-parts";
import { Connection, Fabric, Flag, Kind, Node, UNKNOWN } from "../layout";
import { Case, CoreRule } from "../layout-check";
import { Detail, Severity } from "../layout-details";
import { Machine } from "../machine";
import { filled, pairKey } from "../table";
import { Inspection, Tally } from "./inspection";

/** What each accelerator's connections add up to. */
class Reach {
  peers: StaticArray<i32>;
  /** NVLinks to all peers, and to the best one. */
  links: StaticArray<i32>;
  widest: StaticArray<i32>;
  /** Grows with the number of peers on a fabric, and with how good a kind each link is. */
  quality: StaticArray<i32>;
  /** The `Fabric` bits of all its connections, or UNKNOWN if there is no word on any. */
  kinds: StaticArray<i32>;

  constructor(machine: Machine) {
    this.peers = filled(machine.count, 0);
    this.links = filled(machine.count, 0);
    this.widest = filled(machine.count, 0);
    this.quality = filled(machine.count, 0);
    this.kinds = filled(machine.count, UNKNOWN);
    const connections = machine.connections;
    for (let row = 0; row < connections.rows; row++) {
      const fabric = connections.get(Connection.Fabric, row);
      const count = fabric == Fabric.Nvlink ? connections.get(Connection.Count, row) : 0;
      for (let end = Connection.A; end <= Connection.B && fabric != UNKNOWN; end++) {
        const node = connections.get(end, row);
        this.kinds[node] = max(this.kinds[node], 0) | fabric;
        this.peers[node] += i32(fabric > 0);
        this.links[node] = min(count, this.links[node]) < 0 ? UNKNOWN : this.links[node] + count;
        this.widest[node] = max(this.widest[node], count);
        this.quality[node] += 32 - clz(fabric);
      }
    }
  }
}

/** In a mesh of fewer links than this to a peer, GPUs differ by design, so part of one tells nothing. */
const UNIFORM_LINKS = 4;

function countNvlinks(inspection: Inspection, reach: Reach, node: i32): i32 {
  const machine = inspection.machine;
  if (inspection.detail(Detail.ActiveNvlinks, node) >= 0) return inspection.detail(Detail.ActiveNvlinks, node);
  if (machine.get(Node.SwitchLinks, node) >= 0) return machine.get(Node.SwitchLinks, node);
  if (reach.kinds[node] == UNKNOWN && !machine.has(node, Flag.FabricListed)) return UNKNOWN;
  const isWhole = inspection.listsEverything && machine.has(node, Flag.FabricListed);
  return isWhole || reach.links[node] == UNKNOWN ? reach.links[node] : reach.widest[node];
}

/** No product joins GPUs by 10, 11 or 13 to 17 links: that is what the loss of an NVSwitch leaves of 12 or 18. */
function isLeftOver(links: i32): bool {
  return links >= 10 && links < 18 && links != 12;
}

/** For a GPU whose siblings are no better. A switch that fails takes the same number of links from each. */
function checkAgainstOwnCount(inspection: Inspection, reach: Reach, node: i32, siblings: i32, hasSwitches: bool): void {
  const machine = inspection.machine;
  const have = countNvlinks(inspection, reach, node);
  const total = inspection.detail(Detail.Nvlinks, node);
  const isModule = isNvlinkModule(machine, node) || inspection.detail(Detail.NamedModule, node) == 1;
  const isSwitched = machine.get(Node.SwitchLinks, node) > 0;
  let isShort = false;
  // A guest that is given one module has its links turned off.
  if (have == 0)
    isShort =
      total != 0 && siblings > 1 && (isModule || hasSwitches || inspection.detail(Detail.FabricWorks, node) == 1);
  else if (total > 0) isShort = have < total && isSwitched && usesAllNvlinks(machine, node);
  else isShort = isLeftOver(have) && (isSwitched || reach.widest[node] == have);

  const isUnknownModel = machine.get(Node.Device, node) == UNKNOWN;
  if (isShort) {
    // A matrix alone looks the same when MIG has turned the links off.
    const isSure = have == 0 ? !machine.isGuest && (total > 0 || hasSwitches) : isModule || total < 0;
    inspection.fault(
      CoreRule.Nvlink,
      pairKey(have, total),
      isSure ? Severity.Error : Severity.Warning,
      node,
      have,
      total,
      Case.LikeSiblings,
    );
  } else if (have == 0 && total != 0 && (isModule || (isUnknownModel && siblings > 1)))
    inspection.unchecked(CoreRule.Nvlink, node, Case.Doubtful);
  else if (siblings > 1 || have > 0) inspection.fine(CoreRule.Nvlink);
}

function checkNvlinks(inspection: Inspection, reach: Reach, gpus: i32[], hasSwitches: bool): void {
  const machine = inspection.machine;
  const siblings = new Tally();
  const most = new Tally();
  const mostPeers = new Tally();
  for (let at = 0; at < gpus.length; at++) {
    const model = partId(machine, gpus[at]);
    siblings.add(model);
    most.raise(model, countNvlinks(inspection, reach, gpus[at]));
    mostPeers.raise(model, machine.get(Node.SwitchLinks, gpus[at]) > 0 ? i32.MAX_VALUE : reach.peers[gpus[at]]);
  }
  for (let at = 0; at < gpus.length; at++) {
    const node = gpus[at];
    const model = partId(machine, node);
    const have = countNvlinks(inspection, reach, node);
    const want = most.get(model);
    const isCounted = inspection.detail(Detail.ActiveNvlinks, node) >= 0 || machine.has(node, Flag.FabricListed);
    // MIG turns a GPU's links off.
    if (inspection.detail(Detail.Mig, node) == 1) continue;
    if (have == UNKNOWN && siblings.get(model) < 2 && !isNvlinkModule(machine, node)) continue;
    if (have == UNKNOWN || (have < want && !isCounted && want < UNIFORM_LINKS))
      inspection.unchecked(CoreRule.Nvlink, node);
    else if (have >= want) checkAgainstOwnCount(inspection, reach, node, siblings.get(model), hasSwitches);
    else {
      // Cards are bridged in pairs, and not every card need be.
      const isDoubtful = have == 0 && mostPeers.get(model) < 2;
      const severity = isDoubtful ? Severity.Warning : Severity.Error;
      inspection.fault(
        CoreRule.Nvlink,
        pairKey(have, want),
        severity,
        node,
        have,
        want,
        isDoubtful ? Case.Doubtful : Case.Usual,
      );
    }
  }
}

function checkNpus(inspection: Inspection, reach: Reach, npus: i32[]): void {
  const machine = inspection.machine;
  const bestQuality = new Tally();
  const mostPeers = new Tally();

  for (let at = 0; at < npus.length; at++) {
    bestQuality.raise(partId(machine, npus[at]), reach.quality[npus[at]]);
    mostPeers.raise(partId(machine, npus[at]), reach.peers[npus[at]]);
  }
  for (let at = 0; at < npus.length; at++) {
    const node = npus[at];
    const model = partId(machine, node);
    const pairsWhole = inspection.detail(Detail.PairsWhole, node);
    const isLesser = reach.quality[node] < bestQuality.get(model);
    // Among some of a machine's NPUs, one may simply have its partners out of sight.
    if (reach.kinds[node] == UNKNOWN || (isLesser && pairsWhole == 0)) inspection.unchecked(CoreRule.NpuLink, node);
    else if (!isLesser) inspection.fine(CoreRule.NpuLink);
    else {
      const severity = pairsWhole == 1 && mostPeers.get(model) > 1 ? Severity.Error : Severity.Warning;
      inspection.fault(CoreRule.NpuLink, reach.quality[node], severity, node, reach.peers[node], mostPeers.get(model));
    }
  }
}

export function checkFabric(inspection: Inspection): void {
  const machine = inspection.machine;
  const gpus: i32[] = [];
  const npus: i32[] = [];
  for (let at = 0; at < inspection.accelerators.length; at++) {
    const node = inspection.accelerators[at];
    const vendor = machine.get(Node.Vendor, node);
    if (machine.kind(node) == Kind.Npu) npus.push(node);
    else if (machine.kind(node) == Kind.Gpu && (vendor == Vendor.Nvidia || vendor == UNKNOWN)) gpus.push(node);
  }
  const reach = new Reach(machine);
  let hasSwitches = false;
  for (let node = 0; node < machine.count; node++) if (machine.has(node, Flag.FabricSwitch)) hasSwitches = true;
  checkNvlinks(inspection, reach, gpus, hasSwitches);

  if (npus.length > 1) checkNpus(inspection, reach, npus);
}
