// The fleet functions of the library, over files and on every core.

import { resolve } from "node:path";
import type { DiffOptions } from "../../analysis/diff/index.js";
import { pairHosts, reportFleetDiff } from "../../analysis/fleet/diff.js";
import type { DigestOptions, FleetNode } from "../../analysis/fleet/digest.js";
import type { FleetOptions, Unreadable } from "../../analysis/fleet/index.js";
import { reportFleet } from "../../analysis/fleet/index.js";
import { policyOfMajority } from "../../analysis/fleet/init.js";
import { groupBy } from "../../model/collections.js";
import { compareHosts } from "../../model/hosts.js";
import { fleetDiffVerdicts, fleetVerdicts } from "../../render/gate/fleet.js";
import { fleetDiffSummary, fleetDiffText, fleetText } from "../../render/text/fleet.js";
import { InputError } from "../../snapshot/errors.js";
import type { FleetDiffReport } from "../../snapshot/generated/fleet-diff.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { fleetSummary, listOf } from "../../wording/words.js";
import { type GateArguments, printGate, writePolicy } from "../gate.js";
import { displayName } from "../io.js";
import { notify } from "../streams.js";
import { type Location, linesWithin, load, locate } from "./inputs.js";
import { runTasks } from "./pool.js";
import { type Distrust, digestMaker } from "./stored-digest.js";
import type { Digested } from "./tasks.js";

type LocatedNode = FleetNode & Digested & { location: Location };

const DISTRUSTED: Record<Distrust, string> = {
  damaged: "is damaged",
  release: "was made by another release of hopscope",
  policy: "was made with another policy",
  snapshot: "is of another snapshot",
};

/** These are about speed alone, so they are no part of the report. */
function digestNotices(nodes: LocatedNode[]): string[] {
  return [
    ...groupBy(
      nodes.filter(({ distrusted }) => distrusted),
      ({ distrusted }) => distrusted as Distrust,
    ),
  ].map(
    ([why, own]) => `the snapshot was read where its digest ${DISTRUSTED[why]}: ${listOf(own.map(({ host }) => host))}`,
  );
}

interface ReadOptions extends DigestOptions {
  mayBeEmpty?: boolean;
  policy?: Policy;
  /** Of fabrics. One that lies in a folder of snapshots is passed over. */
  listings?: FleetOptions["network"];
}

export async function readFleet(
  paths: string[],
  { mayBeEmpty = false, policy, forNetwork, listings = [] }: ReadOptions = {},
): Promise<{ nodes: LocatedNode[]; unreadable: Unreadable[] }> {
  const taken = [listings].flat().map(({ name }) => resolve(name));
  const locations = locate(paths).filter(({ path }) => !taken.some((listing) => listing === resolve(path)));
  if (locations.length === 0 && !mayBeEmpty)
    throw new InputError(`${paths.map(displayName).join(", ")}: there are no snapshots here`);
  const nodes: LocatedNode[] = [];
  const unreadable: Unreadable[] = [];
  const maker = digestMaker(policy);
  const read = async (batch: Location[]): Promise<void> => {
    for (const [at, result] of (
      await runTasks(
        batch.map((location) => [location]),
        { policy, forNetwork, maker },
      )
    ).entries()) {
      const location = batch[at];
      const lines = "reason" in result && linesWithin(location);
      if (lines) await read(lines);
      else if ("reason" in result) unreadable.push(result);
      else nodes.push(Object.assign(result as Digested, { location, load: () => load(location) }));
    }
  };
  await read(locations);
  return { nodes, unreadable };
}

async function diffFleetFiles(before: string[], after: string[], options: DiffOptions): Promise<FleetDiffReport> {
  const [olds, news] = [await readFleet(before), await readFleet(after)];
  const pairing = pairHosts(olds.nodes, news.nodes);
  const results = await runTasks(
    pairing.pairs.map(([old, now]) => [old.location, now.location]),
    options,
  );
  // A file may have been damaged since it was first read.
  const failed = results.filter((result) => "reason" in result);
  const unreadable = [...olds.unreadable, ...news.unreadable, ...failed].sort((a, b) => compareHosts(a.file, b.file));
  return reportFleetDiff(
    pairing,
    results.map((result) => ("changes" in result ? result : { changes: [], isSick: false })),
    unreadable,
    options.policy,
  );
}

export async function printFleetDiff(
  before: string[],
  after: string[],
  args: GateArguments,
  options: DiffOptions,
): Promise<void> {
  const report = await diffFleetFiles(before, after, options);
  await printGate(report, args, {
    verdicts: fleetDiffVerdicts(report),
    asText: fleetDiffText,
    summary: fleetDiffSummary(report),
  });
}

export async function printFleet(
  paths: string[],
  args: GateArguments & { init?: boolean },
  options: FleetOptions,
): Promise<void> {
  const { nodes, unreadable } = await readFleet(paths, {
    mayBeEmpty: options.expect !== undefined,
    policy: options.policy,
    forNetwork: options.network !== undefined,
    listings: options.network,
  });
  notify(digestNotices(nodes));
  if (args.init) return writePolicy(policyOfMajority(nodes), args.output);
  const report = reportFleet(nodes, unreadable, options);
  await printGate(report, args, { verdicts: fleetVerdicts(report), asText: fleetText, summary: fleetSummary(report) });
}
