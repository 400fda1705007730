import { Flag, Listing, NONE, System } from "../layout";
import { Case, CoreRule, Finding, Outcome } from "../layout-check";
import { Detail, Severity } from "../layout-details";
import { Machine } from "../machine";
import { mix, Table } from "../table";

/** A machine under the rules, and what they have found so far. */
export class Inspection {
  findings: Table = new Table(Finding.Columns);
  /** The ones that answer, in tree order. */
  accelerators: i32[] = [];
  private groups: Map<i64, i32> = new Map<i64, i32>();
  private foundFine: Set<i32> = new Set<i32>();

  constructor(
    public machine: Machine,
    public details: Table,
  ) {
    for (let rank = 0; rank < machine.count; rank++) {
      const node = machine.atRank(rank);
      if (this.isLive(node) && machine.isAccelerator(node)) this.accelerators.push(node);
    }
  }

  detail(column: Detail, node: i32): i32 {
    return this.details.get(column, node);
  }

  isLive(node: i32): bool {
    return this.machine.has(node, Flag.Important) && !this.machine.has(node, Flag.Lost | Flag.Declared);
  }

  isRdmaNic(node: i32): bool {
    return this.detail(Detail.RdmaNic, node) == 1;
  }

  get listsEverything(): bool {
    return this.machine.fact(System.Listing) != Listing.Some;
  }

  private add(rule: CoreRule, outcome: Outcome, key: i64, node: i32, variant: Case): i32 {
    const findings = this.findings;
    const row = findings.add();
    const groupKey = mix(mix(mix(key, rule), outcome), variant);
    if (!this.groups.has(groupKey)) this.groups.set(groupKey, row);
    findings.set(Finding.Rule, row, rule);
    findings.set(Finding.Outcome, row, outcome);
    findings.set(Finding.Group, row, this.groups.get(groupKey));
    findings.set(Finding.Node, row, node);
    findings.set(Finding.Case, row, variant);
    return row;
  }

  fine(rule: CoreRule): void {
    if (this.foundFine.has(rule)) return;
    this.foundFine.add(rule);
    this.add(rule, Outcome.Fine, 0, NONE, Case.Usual);
  }

  unchecked(rule: CoreRule, node: i32, variant: Case = Case.Usual): void {
    this.add(rule, Outcome.Unchecked, 0, node, variant);
  }

  /** Faults of one rule, case, severity and `key` make one finding. */
  fault(
    rule: CoreRule,
    key: i64,
    severity: Severity,
    node: i32,
    have: i32 = -1,
    want: i32 = -1,
    variant: Case = Case.Usual,
    other: i32 = NONE,
  ): void {
    const row = this.add(rule, Outcome.Fault, mix(key, severity), node, variant);
    this.findings.set(Finding.Severity, row, severity);
    this.findings.set(Finding.Have, row, have);
    this.findings.set(Finding.Want, row, want);
    this.findings.set(Finding.Other, row, other);
  }
}

/** The highest value, or a count, for each key. */
export class Tally {
  private values: Map<i64, i32> = new Map<i64, i32>();

  get(key: i64): i32 {
    return this.values.has(key) ? this.values.get(key) : 0;
  }

  add(key: i64, amount: i32 = 1): void {
    this.values.set(key, this.get(key) + amount);
  }

  raise(key: i64, value: i32): void {
    this.values.set(key, max(this.get(key), value));
  }
}
