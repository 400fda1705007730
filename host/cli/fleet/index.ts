// The fleet functions of the library, over files and on every core.
import { pairHosts, reportFleetDiff } from "../../analysis/fleet/diff.js";
import type { NodeDigest } from "../../analysis/fleet/digest.js";
import type { Unreadable } from "../../analysis/fleet/index.js";
import type { FleetNode } from "../../analysis/fleet/outliers.js";
import { compareHosts } from "../../model/hosts.js";
import { fleetDiffVerdicts } from "../../render/gate/fleet.js";
import { fleetDiffSummary, fleetDiffText } from "../../render/text/fleet.js";
import { InputError } from "../../snapshot/errors.js";
import type { FleetDiffReport } from "../../snapshot/generated/fleet-diff.js";
import { type GateArguments, printGate } from "../gate.js";
import { displayName } from "../io.js";
import { type Location, linesWithin, load, locate } from "./inputs.js";
import { runTasks } from "./pool.js";

type LocatedNode = FleetNode & { location: Location };

export async function readFleet(
  paths: string[],
  mayBeEmpty = false,
): Promise<{ nodes: LocatedNode[]; unreadable: Unreadable[] }> {
  const locations = locate(paths);
  if (locations.length === 0 && !mayBeEmpty)
    throw new InputError(`${paths.map(displayName).join(", ")}: there are no snapshots here`);
  const nodes: LocatedNode[] = [];
  const unreadable: Unreadable[] = [];
  const read = async (batch: Location[]): Promise<void> => {
    for (const [at, result] of (await runTasks(batch.map((location) => [location]))).entries()) {
      const location = batch[at];
      const lines = "reason" in result && linesWithin(location);
      if (lines) await read(lines);
      else if ("reason" in result) unreadable.push(result);
      else nodes.push(Object.assign(result as NodeDigest, { location, load: () => load(location) }));
    }
  };
  await read(locations);
  return { nodes, unreadable };
}

async function diffFleetFiles(before: string[], after: string[]): Promise<FleetDiffReport> {
  const [olds, news] = [await readFleet(before), await readFleet(after)];
  const pairing = pairHosts(olds.nodes, news.nodes);
  const results = await runTasks(pairing.pairs.map(([old, now]) => [old.location, now.location]));
  // A file may have been damaged since it was first read.
  const failed = results.filter((result) => "reason" in result);
  const unreadable = [...olds.unreadable, ...news.unreadable, ...failed].sort((a, b) => compareHosts(a.file, b.file));
  return reportFleetDiff(
    pairing,
    results.map((result) => (Array.isArray(result) ? result : [])),
    unreadable,
  );
}

export async function printFleetDiff(before: string[], after: string[], args: GateArguments): Promise<void> {
  const report = await diffFleetFiles(before, after);
  printGate(report, args, {
    verdicts: fleetDiffVerdicts(report),
    asText: fleetDiffText,
    summary: fleetDiffSummary(report),
  });
}
