import type { Machine, MachineNode } from "../../core/machine.js";
import { groupBy } from "../../model/collections.js";
import { worstFirst } from "../../model/severity.js";
import type { CheckReport } from "../../snapshot/generated/check.js";
import type { Policy, Waiver } from "../../snapshot/generated/policy.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { machineNotices, softwareNotices } from "../notices.js";
import type { RuleName } from "../rules/index.js";
import { MACHINE_RULES } from "../rules/index.js";
import { type Draft, type Gap, runRules, toFinding } from "../rules/run.js";
import { describeSelector, isSelected } from "../rules/selectors.js";
import { Baseline } from "./baseline.js";
import { POLICY_VERSION, toRuleName, validatePolicy } from "./policy.js";

export interface CheckOptions {
  /** A good snapshot of this machine, or of another of its model. */
  baseline?: MachineInput;
  /** Whether the baseline is of another machine. By default it is if the host names differ. */
  peers?: boolean;
  policy?: Policy;
  /** Rules that fail when they cannot be checked. */
  require?: readonly string[];
}

const STANDALONE = MACHINE_RULES.flatMap(({ name, scope }) => (scope === "machine" ? name : []));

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
  return [...groupBy(gaps, ({ rule }) => rule)].map(([rule, own]) => ({
    rule,
    reason: own.map(({ reason }) => reason).join("; "),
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
  const results = runRules(machine, expect);
  baseline?.extend(results);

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
  const unasked = required.filter((rule) => !met.has(rule) && !STANDALONE.includes(rule));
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
    notApplicable: STANDALONE.filter((rule) => !met.has(rule)),
    waived,
    ...(baseline && { changes: baseline.changes }),
    notices: [
      ...machineNotices(machine),
      ...softwareNotices(machine),
      ...(baseline?.peers ? ["the baseline is of another machine, so serials are not compared"] : []),
    ],
  };
}
