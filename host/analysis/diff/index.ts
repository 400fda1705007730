import type { Machine } from "../../core/machine.js";
import { distinct } from "../../model/collections.js";
import { worstFirst } from "../../model/severity.js";
import type { Change, DiffReport } from "../../snapshot/generated/diff.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { listOf } from "../../wording/words.js";
import { validatePolicy } from "../check/policy.js";
import { identityOf, policyFor } from "../check/sections.js";
import type { MachineInput } from "../join/analyze.js";
import { analyze } from "../join/analyze.js";
import { MACHINE_RULES } from "../rules/index.js";
import type { Draft } from "../rules/run.js";
import { Baseline } from "./baseline.js";
import type { Difference } from "./difference.js";
import { toChange } from "./difference.js";
import { failTheRest } from "./gate.js";

export interface DiffOptions {
  /** The two are different machines of one model: serials, fabric ids and bus numbers are not compared. */
  peers?: boolean;
  /** Passes the changes that it expects or waives, and fails all others that matter. */
  policy?: Policy;
}

export function listChanges(differences: Difference[]): Change[] {
  return differences.toSorted(worstFirst).map(toChange);
}

export function findDifferences(
  before: Machine,
  after: Machine,
  options: DiffOptions,
): { differences: Difference[]; isComparable: boolean; standing: Draft[] } {
  const policy = options.policy && policyFor(identityOf(after), validatePolicy(options.policy));
  const { differences, isComparable, standing } = new Baseline(before, after, {
    peers: options.peers ?? false,
    policy,
  });
  const unmet = standing.filter(({ rule }) =>
    MACHINE_RULES.some(({ name, scope }) => name === rule && scope === "policy"),
  );
  return {
    differences: policy ? failTheRest(differences, unmet, policy) : differences,
    isComparable,
    standing: standing.filter((draft) => draft.severity === "error" && !unmet.includes(draft)),
  };
}

/** What changed between two snapshots, worst first. */
export function diff(before: MachineInput, after: MachineInput, options: DiffOptions = {}): DiffReport {
  const { differences, isComparable, standing } = findDifferences(analyze(before), analyze(after), options);
  const rules = listOf(distinct(standing.map(({ rule }) => rule)));
  return {
    changes: listChanges(differences),
    ...(!isComparable && { nothingCompared: true }),
    ...(standing.length > 0 && {
      notices: [`the new one has errors that no change accounts for (${rules}); \`check\` tells them`],
    }),
  };
}
