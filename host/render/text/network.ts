import { groupBy } from "../../model/collections.js";
import { hostlist } from "../../model/hostlist.js";
import type { NetworkReport } from "../../snapshot/generated/network.js";
import { CABLES_NOT_ROUTES, networkSummary } from "../../wording/network.js";
import { capitalized, listOf, plural } from "../../wording/words.js";
import { severityLine, tally } from "./diff.js";
import { page, paint, paragraph, type Terminal, table } from "./terminal.js";

const MOST_GROUPS = 24;

function fabricLines({ fabrics, switches }: NetworkReport, terminal: Terminal): string[] {
  const lines = fabrics.flatMap(({ name, distances }, at) => {
    const own = switches.filter(({ fabric }) => fabric === at);
    const tiers = [...groupBy(own, ({ tier }) => tier)].map(([tier, { length }]) =>
      tier === 1 ? plural(length, "leaf", "leaves") : `${length} in ${tier ? `tier ${tier}` : "no tier"}`,
    );
    const apart = distances.map(
      ({ switches, pairs }) =>
        `${switches ?? "no known way"} for ${pairs.toLocaleString("en-US")} ${pairs === 1 ? "pair" : "pairs"}`,
    );
    const between = apart.length > 0 ? ` Switches between two ports: ${apart.join(", ")}.` : "";
    return paragraph(terminal, `${name}: ${tiers.join(", ")}.${between}`);
  });
  return [...lines, ...paragraph(terminal, `${capitalized(CABLES_NOT_ROUTES)}.`)];
}

function groupLines({ groups, switches }: NetworkReport, terminal: Terminal): string[] {
  if (groups.length === 0) return [];
  const names = new Map(switches.map(({ id, name }) => [id, name]));
  const rows = groups.slice(0, MOST_GROUPS).map(({ hosts, leaves, rails }, at) => {
    const under = listOf(
      leaves.map((id) => names.get(id) ?? id),
      4,
    );
    return [`${at}`, `${hosts.length}`, rails > 0 ? `${rails}` : "none", `${hostlist(hosts)} under ${under}`];
  });
  const more =
    groups.length > MOST_GROUPS ? [`and ${groups.length - MOST_GROUPS} more, which --format json lists`] : [];
  return [...table(terminal, ["Group", "Hosts", "Rails", "Which"], rows), ...more];
}

export function networkVerdict(report: NetworkReport): string {
  const { findings, notChecked, passed, added } = report;
  const totals = [
    tally(findings) || "no findings",
    `${plural(passed.length, "rule")} passed`,
    notChecked.length > 0 && `${notChecked.length} not checked`,
    added?.length && `${plural(added.length, "cable")} added`,
  ];
  return `${networkSummary(report)}: ${totals.filter(Boolean).join("; ")}`;
}

/** What a rule's findings cost, and their remedy, follow the last of them. */
export function networkText(report: NetworkReport, terminal: Terminal): string {
  const { findings, waived, notChecked } = report;
  const width = findings.reduce((most, { rule }) => Math.max(most, rule.length), 0);
  const margin = " ".repeat(11 + width);
  const section = (title: string, items: [string, string][]): string[] =>
    items.length > 0
      ? [
          paint(terminal, "bold", title),
          ...items.flatMap(([rule, text]) => paragraph(terminal, text, `  ${rule.padEnd(14)}`)),
        ]
      : [];
  return page([
    fabricLines(report, terminal),
    groupLines(report, terminal),
    ...[...groupBy(findings, ({ rule, severity, remedy }) => `${rule} ${severity} ${remedy}`).values()].map((own) => [
      ...own.flatMap(({ severity, rule, message }) => severityLine(terminal, severity, rule, `${message}.`, width)),
      ...paragraph(terminal, own[0].cost, `${margin}Cost: `),
      ...paragraph(terminal, own[0].remedy, `${margin}Do:   `),
    ]),
    section(
      "Waived",
      waived.map(({ finding, reason }) => [finding.rule, `${finding.message} (${reason})`]),
    ),
    section(
      "Not checked",
      notChecked.map(({ rule, reason }) => [rule, reason]),
    ),
    paragraph(terminal, `${networkVerdict(report)}.`),
  ]);
}
