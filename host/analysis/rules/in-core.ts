import type { CoreRule, Measure, RawFinding } from "../../core/inspect.js";
import { Case, Outcome } from "../../core/inspect.js";
import type { MachineNode } from "../../core/machine.js";
import { ASLEEP, MADE_UP } from "../../wording/words.js";
import type { Fault, MachineRule } from "./rule.js";

/** `who` names all of the finding's devices; `first` is the first of them. */
type Wording = (first: Measure, who: string, finding: RawFinding) => string;

interface Options {
  /** The node that is blamed. */
  fileUnder?(node: MachineNode): MachineNode;
  values?(first: Measure): Pick<Fault, "expected" | "seen">;
}

const GAPS: Partial<Record<Case, string>> = {
  [Case.Idle]: "below full speed, as when idle; only a test under load can tell",
  [Case.Asleep]: ASLEEP,
  [Case.Doubtful]: "no NVLink is up, and the evidence does not tell whether this model should have any",
};

/** A handle on a rule in assembly/check, with the words for what it finds. */
export function inCore(
  rule: CoreRule,
  wording: Wording,
  { fileUnder = (node) => node, values }: Options = {},
): NonNullable<MachineRule["run"]> {
  return ({ inspection }, out) => {
    for (const finding of inspection.filter((found) => found.rule === rule)) {
      const { outcome, severity, variant, subjects } = finding;
      if (outcome === Outcome.Fine) out.fine();
      else if (outcome === Outcome.Fault) {
        const nodes = subjects.map(({ node }) => fileUnder(node));
        out.fault({
          severity,
          nodes,
          ...values?.(subjects[0]),
          say: (who) => wording(subjects[0], who, finding),
          evidence: subjects.map(({ have }) => `${variant} ${have}`),
        });
      } else if (variant === Case.Emulated) out.unchecked(undefined, MADE_UP);
      else for (const { node } of subjects) out.unchecked(node, GAPS[variant]);
    }
  };
}
