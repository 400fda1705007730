import { SEVERITIES } from "../../model/severity.js";
import { printable } from "../text/terminal.js";
import type { Verdict } from "./verdict.js";

type Labels = Record<string, string | null | undefined>;

/** Samples with the same labels add up, since a scrape refuses duplicates. */
function gauge(name: string, help: string, samples: [Labels, number][]): string {
  const totals = new Map<string, number>();
  for (const [labels, value] of samples) {
    const pairs = Object.entries(labels).flatMap(([key, text]) =>
      text ? `${key}="${printable(text).replace(/[\\"]/g, "\\$&")}"` : [],
    );
    const series = `hopscope_${name}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""}`;
    totals.set(series, (totals.get(series) ?? 0) + value);
  }
  const lines = [...totals].map(([series, value]) => `${series} ${value}\n`);
  return `# HELP hopscope_${name} ${help}\n# TYPE hopscope_${name} gauge\n${lines.join("")}`;
}

/** For node_exporter's textfile collector. */
export function toPrometheus(verdicts: Verdict[]): string {
  const each = (samplesOf: (verdict: Verdict) => [Labels, number][]): [Labels, number][] =>
    verdicts.flatMap((verdict) =>
      samplesOf(verdict).map(([labels, value]): [Labels, number] => [{ host: verdict.host, ...labels }, value]),
    );
  return [
    gauge(
      "findings",
      "Findings by severity.",
      each(({ findings }) =>
        SEVERITIES.map((severity) => [
          { severity },
          findings.filter((finding) => finding.severity === severity).length,
        ]),
      ),
    ),
    gauge(
      "finding",
      "Findings by rule and device.",
      each(({ findings }) =>
        findings.map(({ rule, severity, address, slot }) => [{ rule, severity, address, slot }, 1]),
      ),
    ),
    gauge(
      "not_checked",
      "1 for a rule that lacked its evidence.",
      each(({ notChecked }) => notChecked.map(({ rule }) => [{ rule }, 1])),
    ),
    gauge(
      "passed",
      "1 for a rule that had its evidence and found nothing.",
      each(({ passed }) => passed.map((rule) => [{ rule }, 1])),
    ),
  ].join("");
}
