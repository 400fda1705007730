// What each change costs: the pairs of accelerators and NICs whose path it made worse.
import { Flag, Kind, NONE, Node } from "../layout";
import { Change, ChangeType, Severity } from "../layout-details";
import { Machine } from "../machine";
import { countSwitches, isWorse, pairClasses } from "../pair";
import { pathBandwidth } from "../path";
import { filled, Table } from "../table";
import { Side } from "./side";

function isPeer(after: Side, now: i32): bool {
  return after.machine.has(now, Flag.Important) && after.machine.kind(now) <= Kind.Nic && after.isComparable(now);
}

function isPathWorse(was: Machine, after: Side, a: i32, b: i32): bool {
  const is = after.machine;
  const oldA = after.partners[a];
  const oldB = after.partners[b];
  // Traffic that rides a fabric does not feel PCIe.
  if (is.fabric(a, b) > 0) return false;
  if (isWorse(pairClasses(was, oldA, oldB), pairClasses(is, a, b))) return true;
  const switches = countSwitches(was, oldA, oldB);
  if (switches >= 0 && pairClasses(was, oldA, oldB) == pairClasses(is, a, b) && countSwitches(is, a, b) > switches)
    return true;
  const megabytes = pathBandwidth(is, a, b);
  return megabytes > 0 && megabytes < pathBandwidth(was, oldA, oldB);
}

function bearsOnPaths(type: ChangeType): bool {
  return (
    type == ChangeType.Moved || type == ChangeType.Numa || (type >= ChangeType.Width && type <= ChangeType.Bandwidth)
  );
}

/** Each pair counts once, for the first change that either of its ends is under. */
export function countWorsePairs(before: Side, after: Side, changes: Table): void {
  const is = after.machine;
  const peers: i32[] = [];
  for (let now = 0; now < is.count; now++) if (isPeer(after, now)) peers.push(now);
  const isDone = filled(is.count, 0);
  for (let row = 0; row < changes.rows; row++) {
    const group = changes.get(Change.Group, row);
    if (!bearsOnPaths(changes.get(Change.Type, row)) || changes.get(Change.Severity, group) == Severity.Info) continue;
    const changed = changes.get(Change.New, row);
    // A link is shared by every function behind its port.
    const top =
      is.get(Node.LinkOwner, changed) == changed && is.isPort(is.parent(changed)) ? is.parent(changed) : changed;
    const end = is.get(Node.End, top);
    for (let rank = is.get(Node.Rank, top); rank < end; rank++) {
      const a = is.atRank(rank);
      if (isDone[a] || !isPeer(after, a)) continue;
      isDone[a] = 1;
      for (let at = 0; at < peers.length; at++) {
        const b = peers[at];
        if (isDone[b] || !(is.isAccelerator(a) || is.isAccelerator(b)) || !isPathWorse(before.machine, after, a, b))
          continue;
        changes.set(Change.WorsePairs, group, max(changes.get(Change.WorsePairs, group), 0) + 1);
        // The pair that was nearest makes the best example.
        const from = changes.get(Change.ExampleFrom, group);
        const oldClasses = pairClasses(before.machine, after.partners[a], after.partners[b]);
        const to = changes.get(Change.ExampleTo, group);
        if (from != NONE && oldClasses >= pairClasses(before.machine, after.partners[from], after.partners[to]))
          continue;
        changes.set(Change.ExampleFrom, group, a);
        changes.set(Change.ExampleTo, group, b);
      }
    }
  }
}
