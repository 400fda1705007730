// Runs the rules, and gives their results by name and in words.

import { inspect } from "../../core/inspect.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import { groupBy } from "../../model/collections.js";
import type { Finding } from "../../snapshot/generated/check.js";
import type { Severity } from "../../snapshot/generated/common.js";
import type { Expectation } from "../../snapshot/generated/policy.js";
import { aboutSome, capitalized, nameAll } from "../../wording/words.js";
import type { RuleName } from "./index.js";
import { MACHINE_RULES, RULES } from "./index.js";
import type { Fault, MachineRule, Subject } from "./rule.js";
import { selectEndpoints } from "./selectors.js";

/** A finding while a baseline and a policy may still act on it. */
export interface Draft {
  rule: RuleName;
  severity: Severity;
  message: string;
  /** What it is about, the one that it is filed under first. What is missing belongs to the baseline. */
  nodes: MachineNode[];
  /** For each node, what a baseline must show too for a warning to be taken as normal. */
  evidence?: string[];
}

export interface Gap {
  rule: RuleName;
  reason: string;
}

/** What one stage of the check adds. */
export interface Results {
  drafts: Draft[];
  gaps: Gap[];
  /** Rules that found something fine. */
  ran: RuleName[];
}

function runRule(
  { name: rule, scope, text, run, isMoot }: MachineRule<RuleName>,
  subject: Subject,
  results: Results,
): void {
  const faults: Fault[] = [];
  const unchecked: { node?: MachineNode; why: string }[] = [];
  let isFine = false;
  run?.(subject, {
    fine: () => {
      isFine = true;
    },
    unchecked: (node, why = `needs ${text.needs}`) => unchecked.push({ node, why }),
    fault: (fault) => faults.push(fault),
  });
  if (isFine) results.ran.push(rule);
  for (const group of groupBy(faults, (fault) =>
    fault.key === undefined ? fault : `${fault.severity} ${fault.key}`,
  ).values()) {
    const [{ severity, say }] = group;
    const nodes = group.flatMap((fault) => fault.nodes);
    const message = capitalized(typeof say === "string" ? say : say(nameAll(nodes), nodes));
    const evidence = group.flatMap((fault) => fault.nodes.map((_, at) => `${fault.evidence?.[at]}`));
    results.drafts.push({
      rule,
      severity,
      message,
      nodes,
      ...(scope === "machine" && nodes.length > 0 && { evidence }),
    });
  }
  for (const [why, group] of groupBy(unchecked, (gap) => gap.why)) {
    const nodes = group.flatMap(({ node }) => node ?? []);
    results.gaps.push({ rule, reason: nodes.length > 0 ? aboutSome(nodes, why) : why });
  }
  // With part of the machine out of sight, a rule that met nothing has not passed.
  const metNothing = !isFine && faults.length + unchecked.length === 0;
  if (metNothing && scope === "machine" && !subject.machine.listsEverything && !isMoot?.(subject.machine))
    results.gaps.push({
      rule,
      reason: "the evidence does not list the PCI bus, so there may be devices that it misses",
    });
}

/** The rules that need no baseline. */
export function runRules(machine: Machine, expectations: Expectation[] = []): Results {
  const expected = expectations.map((expectation) => {
    const selected = selectEndpoints(machine, expectation.devices);
    return {
      ...expectation,
      selected: expectation.count === undefined ? selected : selected.filter((node) => node.isPresent),
    };
  });
  const subject = { machine, inspection: inspect(machine), expected };
  const results: Results = { drafts: [], gaps: [], ran: [] };
  for (const rule of MACHINE_RULES) runRule(rule, subject, results);
  return results;
}

export function toFinding({ rule, severity, message, nodes }: Draft): Finding {
  const device: MachineNode | undefined = nodes[0];
  const { cost, remedy } = RULES[rule];
  return {
    rule,
    severity,
    address: device?.address ?? null,
    label: device?.label || null,
    slot: device?.slot?.name ?? null,
    message,
    cost,
    remedy,
    affected: nodes.map(({ label, address }) => ({ label, address })),
  };
}
