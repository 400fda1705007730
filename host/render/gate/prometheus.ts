import { SEVERITIES } from "../../model/severity.js";
import { metric, type Sample } from "./metric.js";
import type { Verdict } from "./verdict.js";

/** Alone when the check could not run, so that no earlier result stands. */
export const ranMetric = (hasRun: boolean): string =>
  metric("ran", "1 if the check ran, and 0 if it could not.", [[{}, Number(hasRun)]]);

/** For node_exporter's textfile collector. */
export function toPrometheus(verdicts: Verdict[]): string {
  const each = (samplesOf: (verdict: Verdict) => Sample[]): Sample[] =>
    verdicts.flatMap((verdict) =>
      samplesOf(verdict).map(([labels, value]): Sample => [{ host: verdict.host, ...labels }, value]),
    );
  return [
    ranMetric(!verdicts.some(({ nothingChecked }) => nothingChecked)),
    metric(
      "findings",
      "Findings by severity.",
      each(({ findings }) =>
        SEVERITIES.map((severity) => [
          { severity },
          findings.filter((finding) => finding.severity === severity).length,
        ]),
      ),
    ),
    metric(
      "finding",
      "Findings by rule and device.",
      each(({ findings }) =>
        findings.map(({ rule, severity, address, slot }) => [{ rule, severity, address, slot }, 1]),
      ),
    ),
    metric(
      "not_checked",
      "1 for a rule that lacked its evidence.",
      each(({ notChecked }) => notChecked.map(({ rule }) => [{ rule }, 1])),
    ),
    metric(
      "passed",
      "1 for a rule that had its evidence and found nothing.",
      each(({ passed }) => passed.map((rule) => [{ rule }, 1])),
    ),
  ].join("");
}
