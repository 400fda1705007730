// link-width, link-speed and bottleneck.
import { ridesOnC2c } from "../known-parts";
import { Flag, Kind, NONE, Node } from "../layout";
import { Case, CoreRule } from "../layout-check";
import { Detail, Severity } from "../layout-details";
import { Machine } from "../machine";
import { carriesAll, isIdling, linkMatters, ownsRealLink } from "../pcie-links";
import { filled } from "../table";
import { Inspection } from "./inspection";

/** Marks what has an accelerator's or a NIC's data going through it. */
function findDataCarriers(inspection: Inspection): StaticArray<i32> {
  const machine = inspection.machine;
  const carries = filled(machine.count, 0);
  for (let rank = machine.count - 1; rank >= 0; rank--) {
    const node = machine.atRank(rank);
    const isData = machine.kind(node) <= Kind.Nic && inspection.detail(Detail.Management, node) != 1;
    if (isData && inspection.isLive(node) && !ridesOnC2c(machine, node)) carries[node] = 1;
    if (carries[node] && machine.parent(node) != NONE) carries[machine.parent(node)] = 1;
  }
  return carries;
}

/** Returns whether the link is at fault. */
function checkLink(inspection: Inspection, owner: i32, carriesData: bool): bool {
  const machine = inspection.machine;
  const width = machine.get(Node.Width, owner);
  const speed = machine.get(Node.Speed, owner);
  const capableWidth = machine.get(Node.CapableWidth, owner);
  const capableSpeed = machine.get(Node.CapableSpeed, owner);
  const gap = machine.has(owner, Flag.Suspended) ? Case.Asleep : Case.Usual;
  // Drive bays and the ports that manage a fabric are often wired with fewer lanes than both ends have.
  const severity = carriesData ? Severity.Error : Severity.Warning;
  const variant = carriesData ? Case.Usual : Case.Doubtful;

  if (carriesAll(machine, inspection.details, owner)) {
    inspection.fine(CoreRule.LinkWidth);
    inspection.fine(CoreRule.LinkSpeed);
    return false;
  }
  if (min(width, capableWidth) <= 0) inspection.unchecked(CoreRule.LinkWidth, owner, gap);
  else if (width >= capableWidth) inspection.fine(CoreRule.LinkWidth);
  else {
    const isIdle = isIdling(machine, owner);
    inspection.fault(
      CoreRule.LinkWidth,
      owner,
      isIdle ? Severity.Warning : severity,
      owner,
      width,
      capableWidth,
      isIdle ? Case.Idle : variant,
    );
    return true;
  }
  if (min(speed, capableSpeed) <= 0) inspection.unchecked(CoreRule.LinkSpeed, owner, gap);
  else if (speed >= capableSpeed) inspection.fine(CoreRule.LinkSpeed);
  else if (machine.has(owner, Flag.MayIdle)) inspection.unchecked(CoreRule.LinkSpeed, owner, Case.Idle);
  else {
    inspection.fault(CoreRule.LinkSpeed, owner, severity, owner, speed, capableSpeed, variant);
    return true;
  }
  return false;
}

function nextRealLink(machine: Machine, from: i32): i32 {
  for (let node = from; node != NONE; node = machine.parent(node)) {
    const owner = machine.get(Node.LinkOwner, node);
    if (owner != NONE && ownsRealLink(machine, owner)) return owner;
  }
  return NONE;
}

/** A link that is healthy in itself, but carries less than one device below it could send. */
function checkBottleneck(inspection: Inspection, device: i32, isFaulty: StaticArray<i32>): void {
  const machine = inspection.machine;
  const own = nextRealLink(machine, device);
  const most = inspection.detail(Detail.MostMegabytes, device);
  const wanted = own == NONE ? -1 : most > 0 ? most : machine.get(Node.LoadedBandwidth, own);
  if (wanted <= 0 || machine.parent(own) == NONE) {
    inspection.unchecked(CoreRule.Bottleneck, device);
    return;
  }
  let isKnown = true;
  for (
    let link = nextRealLink(machine, machine.parent(own));
    link != NONE;
    link = nextRealLink(machine, machine.parent(link))
  ) {
    const megabytes = machine.get(Node.LoadedBandwidth, link);
    if (megabytes <= 0) isKnown = false;
    else if (megabytes < wanted - wanted / 10 && !isFaulty[link]) {
      inspection.fault(CoreRule.Bottleneck, link, Severity.Warning, device, megabytes, wanted, Case.Usual, link);
    }
  }
  if (isKnown) inspection.fine(CoreRule.Bottleneck);
  else inspection.unchecked(CoreRule.Bottleneck, device);
}

export function checkLinks(inspection: Inspection): void {
  const machine = inspection.machine;
  const carries = findDataCarriers(inspection);
  const isFaulty = filled(machine.count, 0);
  for (let rank = 0; rank < machine.count; rank++) {
    const node = machine.atRank(rank);
    if (machine.has(node, Flag.Lost | Flag.Declared) || machine.isRoot(node)) continue;

    if (ownsRealLink(machine, node) && linkMatters(machine, node) && !ridesOnC2c(machine, node)) {
      const above = machine.isPort(machine.parent(node)) ? machine.parent(node) : node;
      isFaulty[node] = i32(checkLink(inspection, node, carries[above] == 1));
    }
    if (!machine.isEndpoint(node) || !carries[node] || machine.get(Node.Card, node) != node) continue;
    const isIntegrated = machine.has(node, Flag.Positioned) && machine.isRoot(machine.parent(node)) && !machine.isGuest;
    if (isIntegrated) continue;
    if (machine.isGuest) inspection.unchecked(CoreRule.Bottleneck, node, Case.Emulated);
    else checkBottleneck(inspection, node, isFaulty);
    if (nextRealLink(machine, node) != NONE) continue;
    inspection.unchecked(CoreRule.LinkWidth, node);
    inspection.unchecked(CoreRule.LinkSpeed, node);
  }
}
