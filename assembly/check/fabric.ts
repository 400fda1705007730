// nvlink, npu-link, hccs-lanes, npu-health, npu-network, fabric-state and clique-split.
import { partId, usesAllNvlinks, Vendor } from "../known-parts";
import { Connection, Fabric, Flag, Kind, Library, NONE, Node, System, UNKNOWN } from "../layout";
import { Case, Rule } from "../layout-check";
import { CLIQUE_TYPE_COUNT, Detail, Severity } from "../layout-details";
import { Machine } from "../machine";
import { filled, mix, pairKey } from "../table";
import { FABRIC_UNSUPPORTED, isFabricRegistered, isFabricUnhealthy } from "../vendor-fields";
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

/** Beside NVSwitches every link should be up. A switch that fails takes the same number from every GPU. */
function checkAgainstOwnCount(inspection: Inspection, node: i32, hasSwitches: bool): void {
  const machine = inspection.machine;
  const have = inspection.detail(Detail.ActiveNvlinks, node);
  const total = inspection.detail(Detail.Nvlinks, node);
  const isSwitched = machine.get(Node.SwitchLinks, node) > 0 || (hasSwitches && have == 0);
  if (!isSwitched || have < 0 || have >= total || (have > 0 && !usesAllNvlinks(machine, node))) {
    inspection.fine(Rule.Nvlink);
    return;
  }
  const severity = have == 0 && !machine.isGuest ? Severity.Error : Severity.Warning;
  inspection.fault(Rule.Nvlink, pairKey(have, total), severity, node, have, total, Case.LikeSiblings);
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
    if (siblings.get(model) < 2 || inspection.detail(Detail.Mig, node) == 1) continue;
    if (have == UNKNOWN || (have < want && !isCounted && want < UNIFORM_LINKS)) inspection.unchecked(Rule.Nvlink, node);
    else if (have >= want) checkAgainstOwnCount(inspection, node, hasSwitches);
    else {
      // Cards are bridged in pairs, and not every card need be.
      const isDoubtful = have == 0 && mostPeers.get(model) < 2;
      const severity = isDoubtful ? Severity.Warning : Severity.Error;
      inspection.fault(
        Rule.Nvlink,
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

function checkRegistration(inspection: Inspection, gpus: i32[], hasSwitches: bool): void {
  const machine = inspection.machine;
  for (let at = 0; at < gpus.length; at++) {
    const node = gpus[at];
    const state = inspection.detail(Detail.FabricState, node);
    const status = max(inspection.detail(Detail.FabricStatus, node), 0);
    const mask = max(inspection.detail(Detail.HealthMask, node), 0);
    const summary = max(inspection.detail(Detail.HealthSummary, node), 0);
    if (state == UNKNOWN) {
      const wasAsked = (machine.get(Node.SeenBy, node) & Library.Nvml) != 0;
      if (hasSwitches || machine.get(Node.SwitchLinks, node) > 0 || !wasAsked)
        inspection.unchecked(Rule.FabricState, node);
    } else if (state == FABRIC_UNSUPPORTED) continue;
    else if (isFabricRegistered(state, status) && !isFabricUnhealthy(mask, summary)) inspection.fine(Rule.FabricState);
    else inspection.fault(Rule.FabricState, mix(pairKey(state, status), pairKey(mask, summary)), Severity.Error, node);
  }
}

/** 0 for a GPU whose ids mean nothing: unknown, or not registered. */
function cliqueKey(inspection: Inspection, node: i32, types: i32): i64 {
  const state = inspection.detail(Detail.FabricState, node);
  const isRegistered =
    state == UNKNOWN || isFabricRegistered(state, max(inspection.detail(Detail.FabricStatus, node), 0));
  if (!isRegistered || inspection.detail(Detail.Cluster, node) == UNKNOWN) return 0;
  let key = mix(0, inspection.detail(Detail.Cluster, node));
  for (let type = 0; type < CLIQUE_TYPE_COUNT && inspection.detail(Detail.Cluster, node) >= 0; type++) {
    if (types & (1 << type)) key = mix(key, inspection.detail(Detail.Clique + type, node));
  }
  return key;
}

function checkCliques(inspection: Inspection, gpus: i32[]): void {
  // CUDA tells more types than NVML, and may not see every GPU.
  let types = (1 << CLIQUE_TYPE_COUNT) - 1;
  for (let at = 0; at < gpus.length; at++) {
    for (let type = 0; type < CLIQUE_TYPE_COUNT && cliqueKey(inspection, gpus[at], 0) != 0; type++) {
      if (inspection.detail(Detail.Clique + type, gpus[at]) == UNKNOWN) types &= ~(1 << type);
    }
  }
  const sizes = new Tally();
  let largest = NONE;
  for (let at = 0; at < gpus.length; at++) {
    const key = cliqueKey(inspection, gpus[at], types);
    if (key == 0) continue;
    sizes.add(key);
    if (largest == NONE || sizes.get(key) > sizes.get(cliqueKey(inspection, largest, types))) largest = gpus[at];
  }
  for (let at = 0; at < gpus.length && gpus.length > 1; at++) {
    const node = gpus[at];
    const key = cliqueKey(inspection, node, types);
    if (key == 0) {
      if ((inspection.machine.get(Node.SeenBy, node) & (Library.Nvml | Library.Cuda)) == 0)
        inspection.unchecked(Rule.CliqueSplit, node);
    } else if (key == cliqueKey(inspection, largest, types)) inspection.fine(Rule.CliqueSplit);
    else inspection.fault(Rule.CliqueSplit, key, Severity.Error, node, -1, -1, Case.Usual, largest);
  }
}

/** DCMI's results 6 (starting) and 8 (address being set) pass by themselves. */
function isTransient(networkHealth: i32): bool {
  return networkHealth == 6 || networkHealth == 8;
}

function checkNpus(inspection: Inspection, reach: Reach, npus: i32[]): void {
  const machine = inspection.machine;
  const bestQuality = new Tally();
  const mostPeers = new Tally();
  let workingPorts = 0;
  for (let at = 0; at < npus.length; at++) {
    bestQuality.raise(partId(machine, npus[at]), reach.quality[npus[at]]);
    mostPeers.raise(partId(machine, npus[at]), reach.peers[npus[at]]);
    workingPorts += i32(inspection.detail(Detail.NpuNetworkHealth, npus[at]) == 0);
  }
  for (let at = 0; at < npus.length; at++) {
    const node = npus[at];
    const health = inspection.detail(Detail.NpuHealth, node);
    if (health == UNKNOWN) inspection.unchecked(Rule.NpuHealth, node);
    else if (health == 0) inspection.fine(Rule.NpuHealth);
    else inspection.fault(Rule.NpuHealth, node, health == 1 ? Severity.Warning : Severity.Error, node, health);

    const network = inspection.detail(Detail.NpuNetworkHealth, node);
    if (network == UNKNOWN || isTransient(network)) inspection.unchecked(Rule.NpuNetwork, node);
    else if (network == 0) inspection.fine(Rule.NpuNetwork);
    // Every port fails the probe where nobody has set its address.
    else if (workingPorts == 0)
      inspection.fault(Rule.NpuNetwork, network, Severity.Warning, node, network, -1, Case.Doubtful);
    else inspection.fault(Rule.NpuNetwork, network, Severity.Error, node, network);

    if (npus.length < 2) continue;
    if (reach.kinds[node] != UNKNOWN && reach.kinds[node] & (Fabric.Hccs | Fabric.HccsSwitch))
      inspection.unchecked(Rule.HccsLanes, node);
    const model = partId(machine, node);
    const seenBy = machine.get(Node.SeenBy, node) & Library.Acl;
    const isLesser = reach.quality[node] < bestQuality.get(model);
    // Among some of a machine's NPUs, one may simply have its partners out of sight.
    const isPart = seenBy != 0 && (machine.fact(System.CompleteLibraries) & Library.Acl) == 0;
    if (reach.kinds[node] == UNKNOWN || (isLesser && isPart)) inspection.unchecked(Rule.NpuLink, node);
    else if (!isLesser) inspection.fine(Rule.NpuLink);
    else {
      const severity = seenBy && mostPeers.get(model) > 1 ? Severity.Error : Severity.Warning;
      inspection.fault(Rule.NpuLink, reach.quality[node], severity, node, reach.peers[node], mostPeers.get(model));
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
  checkRegistration(inspection, gpus, hasSwitches);
  checkCliques(inspection, gpus);
  checkNpus(inspection, reach, npus);
}
