// 10,000 nodes of three models with 20 planted faults. Making them takes about two minutes.
import { linkSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { serializeSnapshot } from "../../dist/node.js";
import { scratch } from "../support/cli.js";
import { generateFleet, MODELS } from "../support/machines/fleet.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { findProgram } from "../support/needs.js";
import { peakMegabytes, race, row, run, runHopscope } from "./measure.js";
import { hwloc, hwlocXml } from "./server.js";

export const needs = [hwloc];

const NODES = 10_000;
/** Writing each node's sysfs for hwloc would take an hour, so its loop goes round this many. */
const HWLOC_NODES = 60;

const READ_AND_PARSE = `
  const fs = require("node:fs"), folder = process.argv[1];
  for (const name of fs.readdirSync(folder)) JSON.parse(fs.readFileSync(folder + "/" + name, "utf8"));`;

export function writeFleet(folder) {
  const [planted, xmls] = [[], []];
  for (const { machine, root, fault } of generateFleet(NODES, 20)) {
    writeFileSync(join(folder, `${machine.host}.json`), serializeSnapshot(snapshotOf(machine, { root })));
    if (fault) planted.push([machine.host, [fault]]);
    if (xmls.length < HWLOC_NODES) xmls.push(hwlocXml(machine));
  }
  return { planted, xmls };
}

export function measure() {
  const [folder, tenth] = [scratch(), scratch()];
  const { planted, xmls } = writeFleet(folder);
  for (const name of readdirSync(folder).slice(0, NODES / 10)) linkSync(join(folder, name), join(tenth, name));
  const fleet = (path) => runHopscope(["fleet", path, "--format", "json"], { allowed: [0, 1] });
  const { outliers } = JSON.parse(fleet(folder).stdout);
  const found = outliers.map(({ host, changes }) => [host, changes.map(({ kind, slot }) => ({ kind, slot }))]);
  if (!isDeepStrictEqual(found, planted))
    throw new Error(`planted ${JSON.stringify(planted)}, found ${JSON.stringify(found)}`);

  const [ours, parse, small] = race(
    [() => fleet(folder), () => run(process.execPath, ["-e", READ_AND_PARSE, folder]), () => fleet(tenth)],
    { rounds: 3, warmUp: 0 },
  );
  const pairs = xmls.flatMap((xml, at) => [xmls[at % MODELS.length], xml]);
  const loop = `i=0; while [ $i -lt ${NODES} ]; do hwloc=$0; (while [ $# -gt 0 ]; do "$hwloc" "$1" "$2" >/dev/null 2>&1; shift 2; done); i=$((i+${HWLOC_NODES})); done`;
  const [hwlocDiff] = race([() => run("sh", ["-c", loop, findProgram("hwloc-diff"), ...pairs])], {
    rounds: 1,
    warmUp: 0,
  });
  const name = "`fleet`, 10,000 nodes";
  return [
    row(`${name} (all ${planted.length} faults found, and no other)`, ours, "reading and `JSON.parse`", parse, 2),
    row(name, ours, "1,000 nodes", small, 11),
    row(name, ours, "a loop of `hwloc-diff`", hwlocDiff, 0.25),
    row(`${name}, memory`, peakMegabytes(["fleet", folder]), "the limit", 512, 1, "MB"),
  ];
}
