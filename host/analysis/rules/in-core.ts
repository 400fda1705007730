import type { CoreRule, Measure, RawFinding } from "../../core/inspect.js";
import { Case, Outcome } from "../../core/inspect.js";
import type { MachineNode } from "../../core/machine.js";
import { ASLEEP } from "../../wording/words.js";
import type { MachineRule } from "./rule.js";

/** `who` names all of the finding's devices; `first` is the first of them. */
type Wording = (first: Measure, who: string, finding: RawFinding) => string;

const GAPS: Partial<Record<Case, string>> = {
  [Case.Idle]: "below full speed, as when idle; only a test under load can tell",
  [Case.Asleep]: ASLEEP,
};

/** A handle on a rule in assembly/check, with the words for what it finds. `fileUnder` picks the node that is blamed. */
export function inCore(
  rule: CoreRule,
  wording: Wording,
  fileUnder = (node: MachineNode): MachineNode => node,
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
          say: (who) => wording(subjects[0], who, finding),
          evidence: subjects.map(({ have }) => `${variant} ${have}`),
        });
      } else if (variant === Case.Emulated)
        out.unchecked(undefined, "in a virtual machine, the links above a device are made up");
      else for (const { node } of subjects) out.unchecked(node, GAPS[variant]);
    }
  };
}
