import { isFabricNic } from "../known-parts";
import { Flag, Kind, Listing, NONE, Node, System } from "../layout";
import { Case, Finding, Outcome, Rule } from "../layout-check";
import { Detail, Severity } from "../layout-details";
import { Machine } from "../machine";
import { mix, Table } from "../table";

/** A machine under the rules, and what they have found so far. */
export class Inspection {
  findings: Table = new Table(Finding.Columns);
  /** The ones that answer, in tree order. */
  accelerators: i32[] = [];
  private groups: Map<i64, i32> = new Map<i64, i32>();
  private foundFine: i32 = 0;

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

  /** A real device that answers. A dead one gets one finding, not one from every rule. */
  isLive(node: i32): bool {
    return this.machine.has(node, Flag.Important) && !this.machine.has(node, Flag.Lost | Flag.Declared);
  }

  /** A NIC that accelerators would send through, as opposed to a management port. */
  isRdmaNic(node: i32): bool {
    const machine = this.machine;
    if (machine.kind(node) != Kind.Nic || !this.isLive(node) || this.detail(Detail.Management, node) == 1) return false;
    if (this.detail(Detail.RdmaName, node) >= 0 || isFabricNic(machine, node)) return true;
    // InfiniBand and fabric controllers; and nvidia-smi, which gives no address, lists no other NICs.
    const subclass = machine.get(Node.Class, node) >> 8;
    return subclass == 0x0207 || subclass == 0x0208 || subclass == 0x0c06 || machine.get(Node.Bus, node) < 0;
  }

  get listsEverything(): bool {
    return this.machine.fact(System.Listing) != Listing.Some;
  }

  private add(rule: Rule, outcome: Outcome, key: i64, node: i32, variant: Case): i32 {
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

  fine(rule: Rule): void {
    if (this.foundFine & (1 << rule)) return;
    this.foundFine |= 1 << rule;
    this.add(rule, Outcome.Fine, 0, NONE, Case.Usual);
  }

  unchecked(rule: Rule, node: i32, variant: Case = Case.Usual): void {
    this.add(rule, Outcome.Unchecked, 0, node, variant);
  }

  /** Faults of one rule, case, severity and `key` make one finding. */
  fault(
    rule: Rule,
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
