import type { CheckReport, Finding } from "../../snapshot/generated/check.js";

export type Problem = Pick<Finding, "rule" | "severity" | "message"> & Partial<Finding>;

/** What a gate says of one host. `check` gives one, and `fleet` one for each host worth a word. */
export interface Verdict extends Pick<CheckReport, "host" | "notChecked" | "passed" | "waived"> {
  findings: Problem[];
}

/** The message with what it costs and what to do. */
export function explain({ message, cost, remedy }: Problem): string {
  return [`${message}.`, cost, remedy].filter(Boolean).join(" ");
}
