import type { CheckReport } from "../../snapshot/generated/check.js";
import { plural } from "../../wording/words.js";
import { severityLine, tally } from "./diff.js";
import { page, paint, paragraph, type Terminal } from "./terminal.js";

export function checkText(
  { host, findings, notChecked, passed, waived, nothingChecked }: CheckReport,
  terminal: Terminal,
): string {
  const tagWidth = findings.reduce((most, { rule }) => Math.max(most, rule.length), 0);
  const margin = " ".repeat(11 + tagWidth);
  const heading = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [paint(terminal, "bold", title), ...lines] : [];
  const item = (rule: string, text: string): string[] => paragraph(terminal, text, `  ${rule.padEnd(14)}`);
  const totals = [
    tally(findings) || (nothingChecked ? "nothing could be checked" : "no findings"),
    `${plural(passed.length, "rule")} passed`,
    notChecked.length > 0 && `${notChecked.length} not checked`,
  ];
  return page([
    ...findings.map(({ severity, rule, message, cost, remedy }) => [
      ...severityLine(terminal, severity, rule, `${message}.`, tagWidth),
      ...paragraph(terminal, cost, `${margin}Cost: `),
      ...paragraph(terminal, remedy, `${margin}Do:   `),
    ]),
    heading(
      "Waived",
      waived.flatMap(({ finding, reason }) => item(finding.rule, `${finding.message} (${reason})`)),
    ),
    heading(
      "Not checked",
      notChecked.flatMap(({ rule, reason }) => item(rule, reason)),
    ),
    paragraph(terminal, `${host ?? "Result"}: ${totals.filter(Boolean).join("; ")}.`),
  ]);
}
