// The one verdict on a network: its rules, a baseline and a policy.

import { groupBy } from "../../model/collections.js";
import { worstFirst } from "../../model/severity.js";
import type { NetworkReport } from "../../snapshot/generated/network.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { AS_IN_BASELINE, requiredButUnchecked } from "../../wording/verdicts.js";
import { listOf } from "../../wording/words.js";
import { toRuleName, validatePolicy } from "../check/policy.js";
import { policyFor } from "../check/sections.js";
import { NETWORK_RULES, RULES, type RuleName } from "../rules/index.js";
import type { NetworkFault, NetworkSubject } from "../rules/network/rule.js";
import type { OwnPolicy } from "../rules/rule.js";
import { compareNetworks } from "./changes.js";
import { fitHosts } from "./fit.js";
import type { Host, Network } from "./parts.js";
import { weigh } from "./waivers.js";

export interface Found extends NetworkFault {
  rule: RuleName;
}

export interface NetworkJudgement extends Pick<NetworkReport, "notChecked" | "passed" | "notApplicable"> {
  subject: NetworkSubject;
  /** Worst first. */
  found: Found[];
  waived: { fault: Found; reason: string }[];
}

export interface JudgeOptions {
  before?: Network;
  policy?: Policy;
  require?: readonly string[];
}

function runRules(subject: NetworkSubject): { found: Found[]; gaps: Map<RuleName, string>; ran: Set<RuleName> } {
  const results = { found: [] as Found[], gaps: new Map<RuleName, string>(), ran: new Set<RuleName>() };
  for (const rule of NETWORK_RULES) {
    const unchecked = new Map<string, Set<string>>();
    rule.run(subject, {
      fine: () => results.ran.add(rule.name),
      unchecked(why, what) {
        if (!unchecked.has(why)) unchecked.set(why, new Set());
        if (what) unchecked.get(why)?.add(what);
      },
      fault: (fault) => results.found.push({ ...fault, rule: rule.name }),
    });
    const reasons = [...unchecked].map(([why, what]) => (what.size > 0 ? `${listOf([...what], 4)}: ${why}` : why));
    if (reasons.length > 0) results.gaps.set(rule.name, reasons.join("; "));
  }
  return results;
}

/** The most exact of what it names. */
const partsOf = ({ cables, hosts, switches }: Found): unknown[] => cables ?? (hosts?.length ? hosts : switches) ?? [];

/** A fault that two rules find is told once. A cable that has moved off its rail is told with its cure. */
function withoutEchoes(all: Found[]): Found[] {
  const told = new Map(
    [...groupBy(all, ({ rule }): string => rule)].map(([rule, own]) => [
      rule,
      new Set(own.flatMap((fault) => [...partsOf(fault), ...(fault.switches ?? [])])),
    ]),
  );
  const isTold = (fault: Found, rules: string[] = []): boolean =>
    partsOf(fault).length > 0 && partsOf(fault).every((part) => rules.some((rule) => told.get(rule)?.has(part)));
  return all.flatMap((fault) => {
    if (isTold(fault, NETWORK_RULES.find(({ name }) => name === fault.rule)?.yieldsTo)) return [];
    if (fault.rule === "cable-moved" && isTold(fault, ["rail"])) return [];
    const hasMoved = fault.rule === "rail" && isTold(fault, ["cable-moved"]);
    return hasMoved ? { ...fault, message: `${fault.message} (moved since the baseline)` } : fault;
  });
}

export function judgeNetwork(network: Network, { before, policy, require = [] }: JudgeOptions = {}): NetworkJudgement {
  if (policy) validatePolicy(policy);
  const policyOf = (host?: Host): OwnPolicy =>
    policyFor({ host: host?.name ?? null, model: host?.adapters?.model }, policy);
  const common = policyOf();
  const required = [...(common.require ?? []), ...require].map(toRuleName);
  const subject = { ...network, fits: fitHosts(network), changes: before && compareNetworks(before, network) };
  const { found: all, gaps, ran } = runRules(subject);
  const warnsAlready = before && all.some(({ severity }) => severity === "warning");
  const normal = new Set(
    warnsAlready ? runRules({ ...before, fits: fitHosts(before) }).found.map(({ message }) => message) : [],
  );

  const found: Found[] = [];
  const waived: NetworkJudgement["waived"] = [];
  const weighed = all.flatMap((one) => weigh(one, policyOf) ?? []);
  for (const { fault, reason } of weighed) {
    const isNormal = fault.severity === "warning" && normal.has(fault.message);
    if (reason || isNormal) waived.push({ fault, reason: reason ?? AS_IN_BASELINE });
    else found.push(fault);
  }

  const names = NETWORK_RULES.map(({ name }) => name);
  const isOn = (rule: RuleName): boolean => common.severity?.[rule] !== "off" || required.includes(rule);
  const isFaulty = (rule: RuleName): boolean => all.some((fault) => fault.rule === rule);
  const idle = names.filter((rule) => !ran.has(rule) && !gaps.has(rule) && !isFaulty(rule));
  for (const rule of idle.filter((one) => required.includes(one)))
    gaps.set(rule, RULES[rule].needs ? `needs ${RULES[rule].needs}` : "there is nothing to compare");
  for (const [rule, reason] of gaps)
    if (required.includes(rule)) found.push({ rule, severity: "error", message: requiredButUnchecked(reason) });
  return {
    subject,
    found: withoutEchoes(found).sort(worstFirst),
    waived,
    notChecked: [...gaps].flatMap(([rule, reason]) => (isOn(rule) ? { rule, reason } : [])),
    passed: names.filter((rule) => ran.has(rule) && !gaps.has(rule) && !isFaulty(rule) && isOn(rule)),
    notApplicable: idle.filter((rule) => !gaps.has(rule)),
  };
}
