import { NONE } from "../layout";
import { Ballot } from "../layout-network";
import { pairKey, sortedByKey, Table } from "../table";

/** Fills `Ballot.Rail`: with no cabling plan, the plan is what most hosts of a group do. */
export function findRails(ballots: Table): void {
  const keys = new StaticArray<i64>(ballots.rows);
  for (let row = 0; row < ballots.rows; row++) {
    keys[row] = pairKey(ballots.get(Ballot.Seat, row), ballots.get(Ballot.Leaf, row));
  }
  const order = sortedByKey(keys);
  for (let first = 0, end = 0; first < order.length; first = end) {
    const seat = ballots.get(Ballot.Seat, order[first]);
    let rail = NONE;
    let most = 1;
    while (end < order.length && ballots.get(Ballot.Seat, order[end]) == seat) {
      const start = end;
      while (end < order.length && keys[order[end]] == keys[order[start]]) end++;
      if (end - start >= most) rail = end - start > most ? ballots.get(Ballot.Leaf, order[start]) : NONE;
      most = max(most, end - start);
    }
    for (let at = first; at < end; at++) ballots.set(Ballot.Rail, order[at], rail);
  }
}
