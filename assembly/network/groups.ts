// Hosts under the same leaves. One with a stray or a missing cable stays with the hosts that it shares most with.

import { NONE } from "../layout";
import { Attachment, Switch } from "../layout-network";
import { mix, sortedByKey, Table } from "../table";

/** The hosts that are on exactly these leaves. */
class LeafSet {
  hosts: i32 = 0;
  group: i32 = NONE;
  constructor(public leaves: i32[]) {}
}

/** The group that has the most of these leaves. */
function owner(switches: Table, leaves: i32[]): i32 {
  let best = NONE;
  let most = 0;
  for (let at = 0; at < leaves.length; at++) {
    const group = switches.get(Switch.Group, leaves[at]);
    if (group == NONE || group == best) continue;
    let count = 0;
    for (let other = at; other < leaves.length; other++)
      count += i32(switches.get(Switch.Group, leaves[other]) == group);
    if (count <= most) continue;
    best = group;
    most = count;
  }
  return best;
}

/** The sets with the most ports claim their leaves first. One that finds most of its own unclaimed is a new group. */
function claimLeaves(switches: Table, sets: LeafSet[]): void {
  const weights = new StaticArray<i64>(sets.length);
  for (let at = 0; at < sets.length; at++) weights[at] = -(<i64>sets[at].hosts * sets[at].leaves.length);
  const order = sortedByKey(weights);
  for (let at = 0, groups = 0; at < order.length; at++) {
    const set = sets[order[at]];
    const leaves = set.leaves;
    let free = 0;
    for (let leaf = 0; leaf < leaves.length; leaf++) free += i32(switches.get(Switch.Group, leaves[leaf]) == NONE);
    const isNew = 2 * free + i32(set.hosts > 1) > leaves.length;
    set.group = isNew ? groups++ : owner(switches, leaves);
    if (!isNew) continue;
    for (let leaf = 0; leaf < leaves.length; leaf++) {
      if (switches.get(Switch.Group, leaves[leaf]) == NONE) switches.set(Switch.Group, leaves[leaf], set.group);
    }
  }
}

export function findGroups(switches: Table, ports: Table): void {
  const known = new Map<i64, LeafSet>();
  const setOfPort = new Array<LeafSet | null>(ports.rows);
  for (let at = 0; at < switches.rows; at++) switches.set(Switch.Group, at, NONE);
  for (let first = 0, end = 0; first < ports.rows; first = end) {
    const host = ports.get(Attachment.Host, first);
    while (end < ports.rows && ports.get(Attachment.Host, end) == host) end++;
    if (host == NONE) continue;
    const leaves: i32[] = [];
    let hash: i64 = 0;
    for (let row = first; row < end; row++) {
      const leaf = ports.get(Attachment.Switch, row);
      if (leaves.includes(leaf)) continue;
      leaves.push(leaf);
      hash += mix(1, leaf);
    }
    if (!known.has(hash)) known.set(hash, new LeafSet(leaves));
    const set = known.get(hash);
    set.hosts++;
    for (let row = first; row < end; row++) setOfPort[row] = set;
  }
  claimLeaves(switches, known.values());
  for (let row = 0; row < ports.rows; row++) {
    const set = setOfPort[row];
    ports.set(Attachment.Group, row, set ? set.group : NONE);
  }
}
