// A fleet's reports as verdicts, so that they have the formats and exit codes of `check`.

import type { FleetReport } from "../../snapshot/generated/fleet.js";
import type { FleetDiffReport } from "../../snapshot/generated/fleet-diff.js";
import { plural } from "../../wording/words.js";
import type { Problem, Verdict } from "./verdict.js";

const MOST_TOLD = 8;

type Entry = [host: string, problem: Problem];

/** The first verdict is the fleet's own, so that a clean fleet still has one. */
function toVerdicts(entries: Entry[], rules: string[]): Verdict[] {
  const passed = rules.filter((rule) => !entries.some(([, problem]) => problem.rule === rule));
  const verdicts = new Map<string | null, Verdict>([
    [null, { host: null, findings: [], notChecked: [], passed, waived: [] }],
  ]);
  for (const [host, problem] of entries) {
    if (!verdicts.has(host)) verdicts.set(host, { host, findings: [], notChecked: [], passed: [], waived: [] });
    verdicts.get(host)?.findings.push(problem);
  }
  return [...verdicts.values()];
}

const error = (host: string, rule: string, message: string): Entry => [host, { rule, severity: "error", message }];

export function fleetVerdicts({
  outliers,
  ties,
  groups,
  unreadable,
  missing,
  stale,
  fabricFindings,
}: FleetReport): Verdict[] {
  const tied = ties.map(({ fingerprints, changes }): Entry => {
    const [first, second] = fingerprints.map(
      (wanted) => groups.find(({ fingerprint, standing }) => fingerprint === wanted && standing === "tie")?.hosts ?? [],
    );
    const told = changes.slice(0, MOST_TOLD).map((change) => change.message);
    if (changes.length > MOST_TOLD) told.push(`And ${changes.length - MOST_TOLD} more`);
    const message = `A tie: ${fingerprints.length} groups of ${plural(first.length, "node")} differ, and none is a majority. Against ${first[0]}: ${told.join(". ")}`;
    return [second[0], { rule: "tie", severity: "warning", message }];
  });
  const entries = [
    ...outliers.flatMap(({ host, changes }) =>
      changes.map((change): Entry => [host, { ...change, affected: undefined, rule: change.kind }]),
    ),
    ...unreadable.map(({ file, reason }) => error(file, "unreadable", reason)),
    ...missing.map((host) => error(host, "missing-host", "Expected, but there is no snapshot of it")),
    ...stale.map(({ host, time }) =>
      error(host, "stale", time ? `Its snapshot is from ${time}` : "Its snapshot has no time"),
    ),
    ...fabricFindings.map(({ hosts, ...problem }): Entry => [hosts[hosts.length - 1], problem]),
    ...tied,
  ];
  return toVerdicts(entries, outliers.length === 0 ? ["outliers", "unreadable"] : ["unreadable"]);
}

export function fleetDiffVerdicts({ hosts, missing, added, unreadable }: FleetDiffReport): Verdict[] {
  const entries = [
    ...hosts.flatMap(({ host, changes }) =>
      changes.map((change): Entry => [host, { ...change, affected: undefined, rule: change.kind }]),
    ),
    ...unreadable.map(({ file, reason }) => error(file, "unreadable", reason)),
    ...missing.map((host) => error(host, "missing-host", "It has an old snapshot, but no new one")),
    ...added.map(
      (host): Entry => [host, { rule: "added-host", severity: "info", message: "It has only a new snapshot" }],
    ),
  ];
  return toVerdicts(entries, ["missing-host", "unreadable"]);
}
