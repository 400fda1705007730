// Runs the core's rules, and gives their results by name and in words.
import { Outcome, Rule } from "../../../assembly/layout-check.js";
import type { Severity } from "../../snapshot/generated/common.js";
import type { Machine } from "../machine.js";
import type { MachineNode } from "../node.js";
import { inspect, type RawFinding } from "./inspect.js";
import { type RuleName, ruleName } from "./rules.js";
import { wordFault, wordGap } from "./wording.js";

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

/** A dead switch or card is told by itself and its devices, not by its ports and inner bridges. */
function withoutInnards(finding: RawFinding): RawFinding {
  const subjects = finding.subjects.filter(
    ({ node }) => node.isEndpoint || (node.isSwitch && node.cardDevice === node),
  );
  return subjects.length > 0 ? { ...finding, subjects } : finding;
}

function toDraft(found: RawFinding): Draft {
  const finding = found.rule === Rule.DeviceLost ? withoutInnards(found) : found;
  const { rule, severity, subjects, variant } = finding;
  const isLink = rule === Rule.LinkWidth || rule === Rule.LinkSpeed;
  return {
    rule: ruleName(rule),
    severity,
    message: wordFault(finding),
    nodes: subjects.map(({ node }) => (isLink ? node.cardDevice : node)),
    evidence: subjects.map(({ have }) => `${variant} ${have}`),
  };
}

export function runRules(machine: Machine): Results {
  const found = inspect(machine);
  const having = (outcome: Outcome): RawFinding[] => found.filter((finding) => finding.outcome === outcome);
  return {
    drafts: having(Outcome.Fault).map(toDraft),
    gaps: having(Outcome.Unchecked).map((gap) => ({ rule: ruleName(gap.rule), reason: wordGap(gap) })),
    ran: having(Outcome.Fine).map(({ rule }) => ruleName(rule)),
  };
}
