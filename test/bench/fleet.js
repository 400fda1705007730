// 2,000 real nodes from their snapshots, and 100,000 from their digests, each with 20 planted faults.
import { linkSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { digestText, stampOf } from "../../host/cli/fleet/stored-digest.js";
import { scratch } from "../support/cli.js";
import { assignAddresses, devicesOf, unplug } from "../support/machines/parts.js";
import { findProgram } from "../support/needs.js";
import { compiler } from "../support/play.js";
import { seeded } from "../support/random.js";
import { peakMegabytes, race, row, run, runHopscope } from "./measure.js";
import { bigServer, hwloc, hwlocXml, realNode, saved } from "./server.js";

export const needs = [compiler, hwloc];

const [HEALTHY, FAULTY] = [12, 20];
/** Of the 100,000 calls that the loop of `hwloc-diff` would make, this many are timed. */
const HWLOC_CALLS = 4000;

const READ_AND_PARSE = `
  const fs = require("node:fs"), folder = process.argv[1];
  for (const name of fs.readdirSync(folder)) JSON.parse(fs.readFileSync(folder + "/" + name, "utf8"));`;

/** Each with serials and bus numbers of its own. A faulty one lacks a NIC, or has one at half its width. */
async function makeKinds() {
  const kinds = [];
  for (let seed = 0; seed < HEALTHY + FAULTY; seed++) {
    const server = bigServer(seed + 1);
    const nic = devicesOf(server, "nic").filter(({ rdma }) => rdma)[seed % 8];
    if (seed >= HEALTHY && seed % 2) unplug(nic);
    else if (seed >= HEALTHY) nic.link.width = 8;
    assignAddresses(server, seeded(seed));
    kinds.push({ text: await realNode(server), xml: seed < HEALTHY ? hwlocXml(server) : undefined });
  }
  return kinds;
}

/** Each node's name and kind. The faulty ones are spread evenly. */
function layOut(size) {
  const step = size / FAULTY;
  return Array.from({ length: size }, (_, at) => ({
    host: `node${String(at + 1).padStart(6, "0")}`,
    kind: at % step === step - 1 ? HEALTHY + Math.floor(at / step) : at % HEALTHY,
  }));
}

function fleetOf(folder, nodes) {
  const into = join(scratch(), "report.json");
  const args = ["fleet", folder, "--format", "json"];
  const fleet = () => runHopscope(args, { allowed: [1], into });
  if (fleet().stderr) throw new Error(`fleet had notices: ${fleet().stderr}`);
  const { findings } = JSON.parse(readFileSync(into, "utf8"));
  const found = [...new Set(findings.flatMap(({ hosts }) => hosts))].sort();
  const planted = nodes.filter(({ kind }) => kind >= HEALTHY).map(({ host }) => host);
  if (!isDeepStrictEqual(found, planted)) throw new Error(`planted faults on ${planted}, found some on ${found}`);
  return { fleet, peak: peakMegabytes(args, { into }) };
}

const readAndParse = (folder) => () => run(process.execPath, ["-e", READ_AND_PARSE, folder]);

function fromSnapshots(kinds) {
  const [folder, nodes] = [scratch(), layOut(2000)];
  for (const { host, kind } of nodes)
    writeFileSync(join(folder, `${host}.json`), kinds[kind].text.replace('"host": "node01"', `"host": "${host}"`));
  const { fleet, peak } = fleetOf(folder, nodes);
  const [ours, parse] = race([fleet, readAndParse(folder)], { rounds: 3, warmUp: 0 });
  const name = "`fleet`, 2,000 real nodes";
  return [
    row(name, ours, "reading and parsing on one core", parse, 1.1),
    row(`${name}, memory`, peak, "the limit", 512, 1, "MB"),
  ];
}

/** 100 GB of snapshots would not fit, so those of a kind are links to one file, and each digest is its kind's renamed. */
function writeDigests(kinds, nodes) {
  const [folder, originals] = [scratch(), scratch()];
  const stored = kinds.map(({ text }, kind) => {
    runHopscope(["import", saved("node.json", text), "--digest", "-o", join(originals, `${kind}.json`)]);
    const { crc32: _, ...fields } = JSON.parse(
      readFileSync(join(originals, ".digests", `${kind}.json.digest`), "utf8"),
    );
    return fields;
  });
  for (const { host, kind } of nodes) linkSync(join(originals, `${kind}.json`), join(folder, `${host}.json`));
  mkdirSync(join(folder, ".digests"));
  for (const { host, kind } of nodes) {
    const [name, { snapshot, digest }] = [`${host}.json`, stored[kind]];
    const own = { snapshot: { ...snapshot, name, stamp: stampOf(join(folder, name)) }, digest: { ...digest, host } };
    writeFileSync(join(folder, ".digests", `${name}.digest`), digestText({ ...stored[kind], ...own }));
  }
  return folder;
}

function fromDigests(kinds) {
  const nodes = layOut(100_000);
  const folder = writeDigests(kinds, nodes);
  const { fleet, peak } = fleetOf(folder, nodes);
  const xmls = nodes.slice(0, HWLOC_CALLS).map(({ kind }) => kinds[kind].xml);
  const loop = 'peer=$1; for xml; do "$0" "$peer" "$xml" >/dev/null 2>&1; done; true';
  const [ours, parse, hwlocDiff] = race(
    [fleet, readAndParse(join(folder, ".digests")), () => run("sh", ["-c", loop, findProgram("hwloc-diff"), ...xmls])],
    { rounds: 3, warmUp: 0 },
  );
  const name = "`fleet` from digests, 100,000 nodes";
  return [
    row(name, ours, "reading and parsing them on one core", parse, 3),
    row(name, ours, "a loop of `hwloc-diff`", (hwlocDiff * nodes.length) / HWLOC_CALLS, 1 / 15),
    row(`${name}, memory`, peak, "the limit", 1000, 1, "MB"),
  ];
}

export async function measure() {
  const kinds = await makeKinds();
  return [...fromSnapshots(kinds), ...fromDigests(kinds)];
}
