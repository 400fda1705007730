import { NONE, UNKNOWN } from "../layout";
import { ChangeType, CLIQUE_TYPE_COUNT, Detail, DiffOption, Severity } from "../layout-details";
import { Machine } from "../machine";
import { Table } from "../table";
import { Changes } from "./changes";
import { compareFabric } from "./fabric";
import { matchMachines } from "./match";
import { comparePcie } from "./pcie";
import { comparePresence } from "./presence";
import { Side } from "./side";
import { countWorsePairs } from "./worse-paths";

/** Of the ids that are each machine's own, keeps only whether it is in a cluster or a pod at all. */
function forgetIdentity(details: Table): void {
  for (let node = 0; node < details.rows; node++) {
    for (let column = Detail.Uuid; column <= Detail.Mac; column++) details.set(column, node, UNKNOWN);
    for (let type = 0; type < CLIQUE_TYPE_COUNT; type++) details.set(Detail.Clique + type, node, UNKNOWN);
    details.set(Detail.Cluster, node, min(details.get(Detail.Cluster, node), 0));
    details.set(Detail.Pod, node, min(details.get(Detail.Pod, node), 0));
    details.set(Detail.PodServer, node, UNKNOWN);
    details.set(Detail.Sdid, node, UNKNOWN);
  }
}

/** A table of `Change`. `options` are `DiffOption` bits. */
export function diff(
  old: Machine,
  oldDetails: Table,
  oldLists: i32,
  now: Machine,
  newDetails: Table,
  newLists: i32,
  options: i32,
): Table {
  if (options & DiffOption.Peers) {
    forgetIdentity(oldDetails);
    forgetIdentity(newDetails);
  }
  const before = new Side(old, oldDetails, oldLists);
  const after = new Side(now, newDetails, newLists);
  matchMachines(before, after);

  const changes = new Changes();
  comparePresence(before, after, changes);
  comparePcie(before, after, changes);
  compareFabric(before, after, changes);
  if (options & DiffOption.CountWorsePairs) countWorsePairs(before, after, changes.table);
  for (let rank = 0; rank < old.count; rank++) {
    const node = old.atRank(rank);
    const partner = before.partners[node];
    if (partner != NONE) changes.add(ChangeType.Same, 0, Severity.Info, node, partner, before.matches[node]);
  }
  return changes.table;
}
