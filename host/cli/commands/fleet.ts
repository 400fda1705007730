import { reportFleet } from "../../analysis/fleet/index.js";
import { expandHosts } from "../../model/hostlist.js";
import { fleetVerdicts } from "../../render/gate/fleet.js";
import { fleetSummary, fleetText } from "../../render/text/fleet.js";
import { InputError } from "../../snapshot/errors.js";
import { defineCommand, FAIL_ON_OPTION, GATE_FORMAT_OPTION, OUTPUT_OPTION } from "../command.js";
import { printFleetDiff, readFleet } from "../fleet/index.js";
import { printGate } from "../gate.js";

const SECONDS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

function parseAge(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*([smhdw]?)$/i.exec(text.trim()) ?? [];
  if (amount === undefined) throw new InputError(`--max-age "${text}" is not an age such as 90s, 30m, 12h or 7d`);
  return Number(amount) * SECONDS[unit.toLowerCase()];
}

export const fleetCommand = defineCommand({
  usage: "fleet <paths..>",
  summary: "Which nodes differ from their peers, and which share a fabric",
  examples: [
    ["fleet snapshots/", "Groups, outliers, cliques and SuperPoDs"],
    ["fleet snapshots/ --expect 'node[001-512]' --max-age 1h", "Also the nodes that sent nothing"],
    ["fleet after/ --baseline before/", "What changed on each node"],
  ],
  positionals: {
    paths: {
      type: "string",
      array: true,
      demandOption: true,
      describe: "Folders, files or JSON Lines; - is a JSON Lines stream",
    },
  },
  options: {
    expect: {
      type: "string",
      array: true,
      requiresArg: true,
      describe: "The hosts that should be there, as Slurm lists them",
    },
    "max-age": {
      type: "string",
      requiresArg: true,
      describe: "A snapshot older than this is stale: 90s, 30m, 12h, 7d",
    },
    baseline: {
      type: "string",
      requiresArg: true,
      conflicts: ["expect", "max-age"],
      describe: "An earlier collection to diff each host against",
    },
    "fail-on": FAIL_ON_OPTION,
    format: GATE_FORMAT_OPTION,
    output: OUTPUT_OPTION,
  },
  async run(args) {
    if (args.baseline !== undefined) return printFleetDiff([args.baseline], args.paths, args);
    const expect = args.expect?.join(",");
    const maxAge = args.maxAge === undefined ? undefined : parseAge(args.maxAge);
    // A mistake in the list should not cost a read of the whole fleet.
    if (expect !== undefined) expandHosts(expect);
    const { nodes, unreadable } = await readFleet(args.paths, expect !== undefined);
    const report = reportFleet(nodes, unreadable, { expect, maxAge });
    printGate(report, args, { verdicts: fleetVerdicts(report), asText: fleetText, summary: fleetSummary(report) });
  },
});
