// The one verdict on a machine, which every command takes its findings from.

import type { Machine } from "../../core/machine.js";
import { groupBy } from "../../model/collections.js";
import { worstFirst } from "../../model/severity.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { AS_IN_BASELINE, requiredButUnchecked } from "../../wording/verdicts.js";
import { areTwoMachines, Baseline } from "../diff/baseline.js";
import type { MachineInput } from "../join/analyze.js";
import { analyze } from "../join/analyze.js";
import type { RuleName } from "../rules/index.js";
import { MACHINE_RULES } from "../rules/index.js";
import type { OwnPolicy } from "../rules/rule.js";
import type { Draft, Gap, Results } from "../rules/run.js";
import { runRules } from "../rules/run.js";
import { toRuleName, validatePolicy } from "./policy.js";
import { policyFor } from "./sections.js";
import { idleWaivers, weigh } from "./waivers.js";

export interface CheckOptions {
  /** A good snapshot of this machine, or of another of its model. */
  baseline?: MachineInput;
  /** Whether the baseline is of another machine. By default it is if the host names differ. */
  peers?: boolean;
  policy?: Policy;
  /** Rules that fail when they cannot be checked. */
  require?: readonly string[];
}

export interface Judgement {
  /** Worst first. */
  drafts: Draft[];
  waived: { draft: Draft; reason: string }[];
  /** One for each rule. */
  gaps: Gap[];
  passed: RuleName[];
  notApplicable: RuleName[];
  /** No rule had its evidence. */
  isBlind: boolean;
  policy: OwnPolicy;
  /** Before the policy and the baseline have excused any. */
  results: Results;
  baseline?: Baseline;
}

const STANDALONE = MACHINE_RULES.flatMap(({ name, scope }) => (scope === "machine" ? name : []));

function oneForEachRule(gaps: Gap[]): Gap[] {
  return [...groupBy(gaps, ({ rule }) => rule)].map(([rule, own]) => ({
    rule,
    reason: own.map(({ reason }) => reason).join("; "),
  }));
}

export function judge(machine: Machine, options: CheckOptions & { host?: string } = {}): Judgement {
  const policy = policyFor(
    { host: options.host ?? machine.host, model: machine.system.model },
    options.policy && validatePolicy(options.policy),
  );
  const required = [...(policy.require ?? []), ...(options.require ?? [])].map(toRuleName);
  const before = options.baseline && analyze(options.baseline);
  const baseline =
    before &&
    new Baseline(before, machine, {
      peers: options.peers ?? areTwoMachines(before, machine),
      policy,
      worsePairs: true,
    });
  const results = baseline?.asFindings() ?? runRules(machine, { policy });

  const isNormal = baseline?.normalWarnings();
  const drafts = idleWaivers(policy.waive ?? [], before ? [machine, before] : [machine]);
  const waived: Judgement["waived"] = [];
  for (const { draft, reason } of results.drafts.flatMap((found) => weigh(found, policy) ?? [])) {
    if (reason || isNormal?.(draft)) waived.push({ draft, reason: reason ?? AS_IN_BASELINE });
    else drafts.push(draft);
  }

  const isOn = (rule: RuleName): boolean => policy.severity?.[rule] !== "off";
  const met = new Set([...results.ran, ...[...results.drafts, ...results.gaps].map(({ rule }) => rule)]);
  const unasked = required.filter(
    (rule) => !met.has(rule) && !STANDALONE.includes(rule) && MACHINE_RULES.some(({ name }) => name === rule),
  );
  const gaps = oneForEachRule([
    ...results.gaps,
    ...unasked.map((rule) => ({
      rule,
      reason: "it needs a baseline, a policy, a live snapshot or a benchmark's output",
    })),
  ]).filter(({ rule }) => isOn(rule) || required.includes(rule));
  for (const { rule, reason } of gaps.filter((gap) => required.includes(gap.rule))) {
    drafts.push({
      rule,
      severity: "error",
      message: requiredButUnchecked(reason),
      nodes: [],
      alike: "required",
    });
  }
  const unpassed = new Set([...results.drafts, ...drafts, ...gaps].map(({ rule }) => rule));
  const passed = [...met].filter((rule) => !unpassed.has(rule) && isOn(rule));
  return {
    drafts: drafts.sort(worstFirst),
    waived,
    gaps,
    passed,
    notApplicable: STANDALONE.filter((rule) => !met.has(rule)),
    isBlind: results.ran.length + results.drafts.length + drafts.length === 0 && gaps.length > 0,
    policy,
    results,
    baseline,
  };
}
