import { Candidate, Outcome } from "../layout-placement";
import { Machine } from "../machine";
import { Table } from "../table";
import { Judge } from "./merit";
import { assignNics, bestNearness, sortOutNics } from "./nics";
import { Search } from "./search";

function describe(judge: Judge, search: Search): Table {
  const outcome = new Table(Outcome.Columns);
  outcome.add();
  outcome.set(Outcome.Exact, 0, i32(search.isExact));
  outcome.set(Outcome.Tried, 0, search.tried);
  outcome.set(Outcome.DecidedBy, 0, search.decidedBy);
  let worst = i64.MAX_VALUE;
  for (let a = 0; a < judge.count; a++) {
    for (let b = a + 1; b < judge.count; b++) {
      if (!search.best[a] || !search.best[b] || judge.pair(a, b).quality >= worst) continue;
      worst = judge.pair(a, b).quality;
      outcome.set(Outcome.WorstA, 0, judge.nodes[a]);
      outcome.set(Outcome.WorstB, 0, judge.nodes[b]);
    }
  }
  return outcome;
}

/** Chooses `count` of the free candidates and a NIC for each, in place, and returns the `Outcome`. */
export function place(machine: Machine, candidates: Table, nics: Table, count: i32): Table {
  sortOutNics(machine, nics);
  const rows: i32[] = [];
  const nodes: i32[] = [];
  const nicNearness: i32[] = [];
  for (let row = 0; row < candidates.rows; row++) {
    if (candidates.get(Candidate.Free, row) != 1) continue;
    rows.push(row);
    nodes.push(candidates.get(Candidate.Node, row));
    nicNearness.push(bestNearness(machine, nics, candidates.get(Candidate.Node, row)) + 1);
  }
  const judge = new Judge(machine, nodes, nicNearness);
  const search = new Search(judge, count);
  search.run();
  for (let at = 0; at < rows.length; at++) candidates.set(Candidate.Chosen, rows[at], i32(search.best[at]));
  // Sharing out all NICs first makes separate jobs on one machine keep to different ones.
  assignNics(machine, candidates, nics, false);
  assignNics(machine, candidates, nics, true);
  return describe(judge, search);
}
