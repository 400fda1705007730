// Pastes, NCCL files and libraries give devices with no position. Only their names and order are left to go by.
import { Flag, Kind, NONE, Node } from "../layout";
import { Detail, Match } from "../layout-details";
import { Machine } from "../machine";
import { mix, sortedByKey } from "../table";
import { differ, Groups, isOtherModel, pair, Side } from "./side";

enum Name {
  Rdma,
  Address,
  Ordinal,
}

function addressKey(machine: Machine, node: i32): i64 {
  const bus = ((<i64>(<u32>machine.get(Node.Domain, node))) << 8) | machine.get(Node.Bus, node);
  return (bus << 16) | ((machine.get(Node.Devfn, node) & 0xff) << 8) | (machine.get(Node.Unit, node) & 0xff);
}

/** In order of address, which is the order in which drivers number devices. */
function unmatched(side: Side, kind: Kind): i32[] {
  const machine = side.machine;
  const nodes: i32[] = [];
  const keys: i64[] = [];
  for (let node = 0; node < machine.count; node++) {
    if (side.isMatched(node) || !machine.isEndpoint(node) || machine.kind(node) != kind) continue;
    const hasAddress = machine.get(Node.Bus, node) >= 0;
    nodes.push(node);
    keys.push(hasAddress ? addressKey(machine, node) : ((<i64>1) << 60) + side.detail(Detail.Ordinal, node));
  }
  const order = sortedByKey(StaticArray.fromArray(keys));
  const sorted: i32[] = [];
  for (let at = 0; at < order.length; at++) sorted.push(nodes[order[at]]);
  return sorted;
}

function file(side: Side, nodes: i32[], name: Name): Groups {
  const groups = new Groups();
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at];
    const id = side.detail(name == Name.Rdma ? Detail.RdmaName : Detail.Ordinal, node);
    if (name != Name.Address && id >= 0) groups.add(mix(0, id), node);
    if (name == Name.Address && side.machine.get(Node.Bus, node) >= 0) groups.add(addressKey(side.machine, node), node);
  }
  return groups;
}

function isOpen(before: Side, after: Side, old: i32, now: i32): bool {
  if (before.isMatched(old) || after.isMatched(now) || before.twins[old] != NONE || after.twins[now] != NONE)
    return false;
  return !before.machine.has(old, Flag.Positioned) || !after.machine.has(now, Flag.Positioned);
}

function areAlikeInOrder(before: Side, after: Side, olds: i32[], news: i32[]): bool {
  if (olds.length != news.length) return false;
  for (let at = 0; at < olds.length; at++) {
    if (!isOpen(before, after, olds[at], news[at]) || isOtherModel(before, after, olds[at], news[at])) return false;
    if (differ(before.detail(Detail.RdmaName, olds[at]), after.detail(Detail.RdmaName, news[at]))) return false;
  }
  return true;
}

export function matchUnplaced(before: Side, after: Side, kind: Kind): void {
  const olds = unmatched(before, kind);
  const news = unmatched(after, kind);
  if (areAlikeInOrder(before, after, olds, news)) {
    for (let at = 0; at < olds.length; at++) pair(before, after, olds[at], news[at], Match.Stayed);
    return;
  }
  for (let name = Name.Rdma; name <= Name.Ordinal; name++) {
    const pairs = file(before, olds, name).zip(file(after, news, name), 1);
    for (let at = 0; at < pairs.length; at += 2) {
      const old = pairs[at];
      const now = pairs[at + 1];
      if (!isOpen(before, after, old, now)) continue;
      // When a device drops out, those after it take over its number.
      const hasAddresses = min(before.machine.get(Node.Bus, old), after.machine.get(Node.Bus, now)) >= 0;
      const isSure = hasAddresses
        ? addressKey(before.machine, old) == addressKey(after.machine, now)
        : name == Name.Rdma &&
          (olds.length == news.length ||
            before.machine.has(old, Flag.Positioned) ||
            after.machine.has(now, Flag.Positioned));
      if (isSure || !hasAddresses) pair(before, after, old, now, isSure ? Match.Stayed : Match.Guessed);
    }
  }
}

function fileByAddress(side: Side): Groups {
  const nodes: i32[] = [];
  for (let node = 0; node < side.machine.count; node++) {
    if (!side.isMatched(node) && side.machine.isEndpoint(node)) nodes.push(node);
  }
  return file(side, nodes, Name.Address);
}

/** A format with no classes or ids may take a device for another kind, so its address has the last word. */
export function matchAcrossKinds(before: Side, after: Side): void {
  const pairs = fileByAddress(before).zip(fileByAddress(after), 1);
  for (let at = 0; at < pairs.length; at += 2) {
    const old = pairs[at];
    const now = pairs[at + 1];
    if (isOpen(before, after, old, now) && !isOtherModel(before, after, old, now))
      pair(before, after, old, now, Match.Stayed);
  }
}
