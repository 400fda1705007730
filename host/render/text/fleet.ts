import { FLEET_RULES } from "../../analysis/rules/index.js";
import { hostlist } from "../../model/hostlist.js";
import { worstFirst } from "../../model/severity.js";
import type { FabricPathReport, PathEnd } from "../../snapshot/generated/fabric-path.js";
import type { FleetReport } from "../../snapshot/generated/fleet.js";
import type { FleetDiffReport } from "../../snapshot/generated/fleet-diff.js";
import { plural } from "../../wording/words.js";
import { fleetDiffVerdicts, fleetVerdicts } from "../gate/fleet.js";
import type { Problem, Verdict } from "../gate/verdict.js";
import { severityLine, tally } from "./diff.js";
import { page, paint, paragraph, type Terminal, table } from "./terminal.js";

/** Enough of a long list to recognise it. */
function hostsText(hosts: string[]): string {
  const folded = hostlist(hosts);
  return folded.length > 72 ? `${folded.slice(0, folded.lastIndexOf(",", 70) + 1 || 70)}…` : folded;
}

const findingsOf = (verdicts: Verdict[]): Problem[] => verdicts.flatMap(({ findings }) => findings);

/** The same words about many hosts are one line. */
function problemLines(terminal: Terminal, verdicts: Verdict[]): string[] {
  const byText = new Map<string, Problem & { hosts: string[] }>();
  for (const { host, findings } of verdicts) {
    for (const problem of findings) {
      const key = `${problem.rule} ${problem.message}`;
      if (!byText.get(key)?.hosts.push(`${host}`)) byText.set(key, { ...problem, hosts: [`${host}`] });
    }
  }
  const problems = [...byText.values()].sort(worstFirst);
  const width = problems.reduce((most, { rule }) => Math.max(most, rule.length), 0);
  return problems.flatMap(({ severity, rule, hosts, message }) => {
    const namesItself = FLEET_RULES.some(({ name }) => name === rule);
    const who = hosts.length === 1 ? hosts[0] : hostsText(hosts);
    return severityLine(terminal, severity, rule, namesItself ? message : `${who}: ${message}`, width);
  });
}

export function fleetSummary({ nodes, groups, outliers }: FleetReport): string {
  return `${plural(nodes, "node")} in ${plural(groups.length, "group")}, ${plural(outliers.length, "outlier")}`;
}

export function fleetText(report: FleetReport, terminal: Terminal): string {
  const { groups, cliques, superPods } = report;
  const verdicts = fleetVerdicts(report);
  const usual = groups.filter(({ standing }) => standing !== "outlier");
  const groupLines = usual.flatMap(({ hosts, model, standing, summary }) => [
    ...paragraph(
      terminal,
      `${plural(hosts.length, "node")}${model ? `, ${model}` : ""}${standing === "tie" ? " (tie)" : ""}: ${hostsText(hosts)}`,
    ).map((line) => paint(terminal, "bold", line)),
    ...paragraph(terminal, summary, "  "),
  ]);
  const cliqueRows = cliques.map(({ cluster, type, id, devices, hosts }, at) => [
    cluster === cliques[at - 1]?.cluster ? "" : cluster,
    type,
    `${id}`,
    `${devices}`,
    hostsText(hosts),
  ]);
  const podRows = superPods.map(({ id, servers, devices, hosts }) => [
    `${id}`,
    `${servers.length}`,
    `${devices}`,
    hostsText(hosts),
  ]);
  return page([
    groupLines,
    cliques.length > 0 && table(terminal, ["NVLink cluster", "Operation", "Clique", "GPUs", "Hosts"], cliqueRows),
    superPods.length > 0 && table(terminal, ["SuperPoD", "Servers", "NPUs", "Hosts"], podRows),
    problemLines(terminal, verdicts),
    [`${fleetSummary(report)}: ${tally(findingsOf(verdicts)) || "no findings"}.`],
  ]);
}

export function fleetDiffSummary({ compared, hosts }: FleetDiffReport): string {
  return `${plural(compared, "host")} compared, ${hosts.length} changed`;
}

export function fleetDiffText(report: FleetDiffReport, terminal: Terminal): string {
  const changes = report.changes.flatMap(({ severity, kind, hosts, message }) => {
    const who = hosts.length === 1 ? hosts[0] : `${hosts.length} hosts (${hostsText(hosts)}), as on ${hosts[0]}`;
    return severityLine(terminal, severity, kind, `${who}: ${message}`);
  });
  return page([
    changes,
    problemLines(terminal, fleetDiffVerdicts({ ...report, hosts: [] })),
    [`${fleetDiffSummary(report)}: ${tally(findingsOf(fleetDiffVerdicts(report))) || "no changes"}.`],
  ]);
}

export function fabricPathText({ from, to, link, operations, reason }: FabricPathReport, terminal: Terminal): string {
  const name = ({ host, device }: PathEnd): string => `${device.label} on ${host ?? "an unnamed host"}`;
  const endLines = (end: PathEnd): string[] => {
    const { device, position, nic } = end;
    const through =
      nic &&
      link !== "NVLink" &&
      link !== "SuperPoD" &&
      `nearest NIC ${nic.interface ?? nic.label} at ${nic.address} (${nic.pcie ?? "class unknown"})`;
    return paragraph(
      terminal,
      `${name(end)}: ${[device.address, device.name, position, through].filter(Boolean).join(", ")}`,
      "  ",
      6,
    );
  };
  const rows = operations.map(({ type, reachable }) => [
    type,
    reachable === null ? "unknown" : reachable ? "yes" : "no",
  ]);
  return page([
    paragraph(terminal, `${name(from)} to ${name(to)}: ${link ?? "unknown"}, since ${reason}`).map((line) =>
      paint(terminal, "bold", line),
    ),
    [...endLines(from), ...endLines(to)],
    rows.length > 0 && table(terminal, ["Operation", "Over NVLink"], rows),
  ]);
}
