// What is gone, what is new, and what is elsewhere or another part.
import { partId } from "../known-parts";
import { ABSENT, Flag, Listing, NONE, Node, NodeType, Role, System } from "../layout";
import { ChangeType, Detail, Match, PASSED_THROUGH, Severity } from "../layout-details";
import { Machine } from "../machine";
import { filled, mix } from "../table";
import { Changes } from "./changes";
import { hasOtherSerial, isOtherModel, Side } from "./side";

/** Whether `other` would list the node if it had it. */
function wouldList(side: Side, node: i32, other: Side): bool {
  if (max(side.detail(Detail.SeenBy, node), 0) & other.wholeLists) return true;
  const machine = side.machine;
  if (machine.get(Node.Bus, node) < 0) return false;
  const listing = other.machine.fact(System.Listing);
  if (listing != Listing.Devices) return listing == Listing.Functions;
  // hwloc keeps NVSwitches only when it was built with NVML, and 32-bit domains (Intel VMD) only when built for them.
  const isOptional = machine.has(node, Flag.FabricSwitch) || <u32>machine.get(Node.Domain, node) > 0xffff;
  if (isOptional) return machine.fact(System.Listing) == Listing.Devices;
  return machine.has(node, Flag.Important);
}

/** Ports come and go with what is plugged into them, so a change starts below them. */
function isPluggable(machine: Machine, node: i32): bool {
  return !machine.isRoot(node) && !machine.isPort(node) && machine.get(Node.Type, node) != NodeType.Switch;
}

/** Each node that `other` lacks, under the topmost switch or card that it lacks as well. */
function reportUnmatched(side: Side, other: Side, isOld: bool, changes: Changes): void {
  const machine = side.machine;
  const type = isOld ? ChangeType.Missing : ChangeType.Added;
  const tops = filled(machine.count, NONE);
  const isOpened = filled(machine.count, 0);
  for (let rank = 0; rank < machine.count; rank++) {
    const node = machine.atRank(rank);
    if (side.isMatched(node)) continue;
    const parent = machine.parent(node);
    let top = parent == NONE ? NONE : tops[parent];
    if (top == NONE && isPluggable(machine, node)) top = machine.get(Node.Card, node);
    tops[node] = top;
    if (!machine.isEndpoint(node) || machine.has(node, Flag.Declared) || (!isOld && machine.has(node, Flag.Lost)))
      continue;

    const old = isOld ? node : NONE;
    const now = isOld ? NONE : node;
    if (!wouldList(side, node, other)) {
      changes.add(isOld ? ChangeType.OnlyOld : ChangeType.OnlyNew, 0, Severity.Info, old, now);
      continue;
    }
    const matters = machine.has(node, Flag.Important);
    const severity = !matters ? Severity.Info : isOld ? Severity.Error : Severity.Warning;
    // The loose ends of a chipset, or of a NIC's virtual functions, are one change however many they are.
    const isTrivia = !machine.has(top, Flag.CarriesImportant) && machine.isEndpoint(top) && !matters;
    const isPartOfCard = machine.isVirtualFunction(node) && side.isMatched(top);
    const key = isPartOfCard ? mix(1, 0) : isTrivia && parent != NONE && machine.isRoot(parent) ? mix(2, 0) : <i64>top;
    if (!isOpened[top] && !machine.isEndpoint(top) && machine.get(Node.CardDevice, top) == top) {
      changes.add(type, key, Severity.Info, isOld ? top : NONE, isOld ? NONE : top);
    }
    isOpened[top] = 1;
    changes.add(type, key, severity, old, now);
  }
}

function reportMove(before: Side, top: i32, changes: Changes): void {
  const machine = before.machine;
  const key = machine.get(Node.Card, top);
  const end = machine.get(Node.End, top);
  for (let rank = machine.get(Node.Rank, top); rank < end; rank++) {
    const node = machine.atRank(rank);
    const isNamed = machine.isEndpoint(node) || (node == top && machine.get(Node.CardDevice, top) == top);
    if (!isNamed || !before.isMatched(node) || (node != top && before.matches[node] != Match.Carried)) continue;
    const severity = machine.has(node, Flag.Important) ? Severity.Error : Severity.Info;
    changes.add(ChangeType.Moved, key, severity, node, before.partners[node]);
  }
}

function reportReplacement(before: Side, after: Side, old: i32, changes: Changes): void {
  const machine = before.machine;
  const now = before.partners[old];
  const isWholeSwitch = machine.role(old) == Role.Upstream && machine.get(Node.CardDevice, old) == old;
  if (machine.isVirtualFunction(old) || !(machine.isEndpoint(old) || isWholeSwitch)) return;
  if (!isOtherModel(before, after, old, now) && !hasOtherSerial(before, after, old, now)) return;
  const matters = machine.has(old, Flag.CarriesImportant) || after.machine.has(now, Flag.CarriesImportant);
  const isChipset = !matters && machine.parent(old) != NONE && machine.isRoot(machine.parent(old));
  const key = isChipset ? -1 : machine.get(Node.Card, old);
  changes.add(ChangeType.Replaced, key, matters ? Severity.Warning : Severity.Info, old, now);
}

function compareDriver(before: Side, after: Side, old: i32, changes: Changes): void {
  const was = before.machine;
  const now = before.partners[old];
  const driver = after.detail(Detail.Driver, now);
  const seenBy = max(after.detail(Detail.SeenBy, now), 0);
  const dropped = max(before.detail(Detail.SeenBy, old), 0) & after.wholeLists & ~seenBy;
  if (driver == ABSENT && before.detail(Detail.Driver, old) >= 0 && seenBy == 0) {
    const severity = was.isAccelerator(old) ? Severity.Error : Severity.Warning;
    changes.add(ChangeType.Unbound, partId(was, old), severity, old, now);
  } else if (dropped && driver != PASSED_THROUGH) changes.add(ChangeType.Unlisted, old, Severity.Error, old, now);
}

export function comparePresence(before: Side, after: Side, changes: Changes): void {
  reportUnmatched(before, after, true, changes);
  reportUnmatched(after, before, false, changes);
  for (let rank = 0; rank < before.machine.count; rank++) {
    const old = before.machine.atRank(rank);
    const now = before.partners[old];
    if (now == NONE || before.machine.has(old, Flag.Lost)) continue;
    const severity = before.machine.has(old, Flag.CarriesImportant) ? Severity.Error : Severity.Info;
    if (after.machine.has(now, Flag.Lost)) {
      changes.add(ChangeType.Lost, after.machine.topmostLost(now), severity, old, now);
      continue;
    }
    if (before.matches[old] == Match.Guessed) continue;
    if (before.matches[old] == Match.Moved) reportMove(before, old, changes);
    reportReplacement(before, after, old, changes);
    if (before.machine.has(old, Flag.Important)) compareDriver(before, after, old, changes);
  }
}
