import { CORE_RULE_NAMES, type RuleName } from "../../core/check/rules.js";
import type { Machine } from "../../core/machine.js";
import type { MachineNode } from "../../core/node.js";
import { worstFirst } from "../../core/severity.js";
import type { CheckReport } from "../../snapshot/generated/check.js";
import type { Policy, Waiver } from "../../snapshot/generated/policy.js";
import { analyze, type MachineInput } from "../analyze.js";
import { machineNotices, softwareNotices } from "../notices.js";
import { Baseline } from "./baseline.js";
import { type Draft, type Gap, toFinding } from "./draft.js";
import { applyExpectations } from "./expectations.js";
import { describeSelector, isSelected, POLICY_VERSION, toRuleName, validatePolicy } from "./policy.js";
import { standaloneResults } from "./standalone.js";

export interface CheckOptions {
  /** A good snapshot of this machine, or of another of its model. */
  baseline?: MachineInput;
  /** Whether the baseline is of another machine. By default it is if the host names differ. */
  peers?: boolean;
  policy?: Policy;
  /** Rules that fail when they cannot be checked. */
  require?: readonly string[];
}

/** A finding on a port or a switch is waived by naming it, or any device below it. */
function covers({ devices }: Waiver, node: MachineNode): boolean {
  return !devices || node.subtree.some((below) => isSelected(below, devices));
}

/** Why a finding is waived, if each of its devices is, by one waiver or another. */
function waivedBecause(waivers: Waiver[], { rule, nodes }: Draft): string | undefined {
  const own = waivers.filter((waiver) => waiver.rule === rule);
  if (nodes.length === 0) return own.find(({ devices }) => !devices)?.reason;
  const reasons = nodes.map((node) => own.find((waiver) => covers(waiver, node))?.reason);
  return reasons.includes(undefined) ? undefined : [...new Set(reasons)].join("; ");
}

function idleWaivers(waivers: Waiver[], machines: Machine[]): Draft[] {
  return waivers.flatMap(({ rule, devices }): Draft[] => {
    if (!devices || machines.some(({ nodes }) => nodes.some((node) => isSelected(node, devices)))) return [];
    const message = `The selector "${describeSelector(devices)}" of the waiver for ${rule} matches no device`;
    return [{ rule: "policy", severity: "error", message, nodes: [] }];
  });
}

function oneForEachRule(gaps: Gap[]): Gap[] {
  const rules = [...new Set(gaps.map(({ rule }) => rule))];
  return rules.map((rule) => ({
    rule,
    reason: gaps.flatMap((gap) => (gap.rule === rule ? gap.reason : [])).join("; "),
  }));
}

/** What is wrong with a machine, worst first, and what could not be checked. */
export function check(input: MachineInput, options: CheckOptions = {}): CheckReport {
  const {
    expect = [],
    severity = {},
    waive = [],
    require = [],
  } = validatePolicy(options.policy ?? { version: POLICY_VERSION });
  const required = [...require, ...(options.require ?? [])].map(toRuleName);
  const machine = analyze(input);
  const before = options.baseline && analyze(options.baseline);
  const baseline = before && new Baseline(before, machine, options.peers);
  const results = standaloneResults(machine);
  baseline?.extend(results);
  applyExpectations(machine, expect, results);

  const isOn = ({ rule }: { rule: RuleName }): boolean => severity[rule] !== "off";
  const isNormal = baseline?.normalWarnings();
  const drafts: Draft[] = idleWaivers(waive, before ? [machine, before] : [machine]);
  const waived: CheckReport["waived"] = [];
  for (const found of results.drafts.filter(isOn)) {
    const draft = { ...found, severity: (severity[found.rule] ?? found.severity) as Draft["severity"] };
    const reason = waivedBecause(waive, draft) ?? (isNormal?.(draft) && "the baseline has it too");
    if (reason) waived.push({ finding: toFinding(draft), reason });
    else drafts.push(draft);
  }

  const met = new Set([...results.ran, ...[...results.drafts, ...results.gaps].map(({ rule }) => rule)]);
  const unasked = required.filter((rule) => !met.has(rule) && !CORE_RULE_NAMES.includes(rule));
  const gaps = oneForEachRule([
    ...results.gaps,
    ...unasked.map((rule) => ({ rule, reason: "it needs a baseline, a policy or a live snapshot" })),
  ]).filter((gap) => isOn(gap) || required.includes(gap.rule));
  for (const { rule, reason } of gaps.filter((gap) => required.includes(gap.rule))) {
    drafts.push({ rule, severity: "error", message: `Required, but not checked: ${reason}`, nodes: [] });
  }
  const unpassed = new Set([...results.drafts, ...drafts, ...gaps].map(({ rule }) => rule));
  return {
    host: machine.host,
    findings: drafts.sort(worstFirst).map(toFinding),
    notChecked: gaps,
    passed: [...met].filter((rule) => !unpassed.has(rule) && isOn({ rule })),
    notApplicable: CORE_RULE_NAMES.filter((rule) => !met.has(rule)),
    waived,
    ...(baseline && { changes: baseline.changes }),
    notices: [
      ...machineNotices(machine),
      ...softwareNotices(machine),
      ...(baseline?.peers ? ["the baseline is of another machine, so serials are not compared"] : []),
    ],
  };
}
