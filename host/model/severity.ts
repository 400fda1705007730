import type { Severity } from "../snapshot/generated/common.js";

/** The worst is last. */
export const SEVERITIES: readonly Severity[] = ["info", "warning", "error"];

/** For sorting. */
export function worstFirst(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity);
}

/** Whether any of the items is at least as bad as `line`. */
export function reaches(items: readonly { severity: Severity }[], line: Severity | "never"): boolean {
  return line !== "never" && items.some((item) => worstFirst(item, { severity: line }) <= 0);
}
