// `collect --digest`, and what `fleet` trusts.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { serializeSnapshot } from "../../host/api/index.js";
import { hopscope, PROGRAM, scratch } from "../support/cli.js";
import { devicesOf, unplug } from "../support/machines/parts.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf, writeSysfs } from "../support/machines/sysfs.js";
import { findProgram, program, ROOT, testNeeding } from "../support/needs.js";

const FAULTS = {
  node3: (server) => unplug(devicesOf(server, "gpu")[2]),
  node5: (server) => Object.assign(server, { bios: "1.9.0" }),
};
const POLICY = join(scratch(), "policy.yaml");
writeFileSync(POLICY, "version: 1\nexpect:\n  - { devices: { kind: gpu }, count: 8 }\n");

const roots = Array.from({ length: 7 }, (_, at) => {
  const server = gpuServer({ host: `node${at}`, seed: at + 1 });
  FAULTS[server.host]?.(server);
  return writeSysfs(server, join(scratch(), "root"));
});

function collected(...options) {
  const folder = scratch();
  for (const [at, root] of roots.entries()) {
    const { status, stderr } = hopscope([
      "collect",
      "--root",
      root,
      "--host",
      `node${at}`,
      "--digest",
      "-o",
      `${folder}/`,
      ...options,
    ]);
    assert.equal([status, stderr], [0, ""]);
  }
  return folder;
}

const LOG_OPENS = `data:text/javascript,${encodeURIComponent(`
  import fs from "node:fs";
  const { openSync } = fs;
  fs.openSync = (path, ...rest) => (/node\\d.json(.gz)?$/.test(path) && fs.writeSync(3, path + "\\n"), openSync(path, ...rest));`)}`;

/** The run of `fleet`, with the hosts whose snapshots it opened. */
function fleet(folder, ...options) {
  const args = ["--import", LOG_OPENS, PROGRAM, "fleet", folder, "--format", "json", ...options];
  const { status, output } = spawnSync(process.execPath, args, {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const opened = [
    ...new Set(
      output[3]
        .split("\n")
        .filter(Boolean)
        .map((path) => basename(path).split(".")[0]),
    ),
  ];
  return { status, report: output[1], stderr: output[2], opened: opened.sort() };
}

function assertSameWithoutDigests(folder, run, ...options) {
  rmSync(join(folder, ".digests"), { recursive: true });
  const plain = fleet(folder, ...options);
  assert.equal([run.status, run.report], [plain.status, plain.report]);
  return plain;
}

for (const [name, own, both] of [
  ["alone", [], []],
  ["gzipped, with a policy", ["--gzip"], ["--policy", POLICY]],
]) {
  test(`the report is the same, and only odd nodes and one peer are opened: ${name}`, () => {
    const folder = collected(...own, ...both);
    const run = fleet(folder, ...both);
    assert.equal([run.status, run.stderr, run.opened], [1, "", ["node0", "node3", "node5"]]);
    const faults = JSON.parse(run.report).findings.map(({ rule, hosts }) => `${rule} ${hosts}`);
    assert.equal(faults.sort(), [
      ...(both.length > 0 ? ["expect-count node3"] : []),
      "missing node3",
      "peer-bios node5",
    ]);
    assert.is(assertSameWithoutDigests(folder, run, ...both).opened.length, roots.length);
  });
}

test("a digest carries what joins a node to its cables", () => {
  const [folder, network] = [scratch(), ["--network", join(ROOT, "examples/fabric.txt")]];
  for (const name of readdirSync(join(ROOT, "examples/fleet")))
    hopscope(["import", join(ROOT, "examples/fleet", name), "--digest", "-o", `${folder}/`]);
  const run = fleet(folder, ...network);
  assert.ok(JSON.parse(run.report).findings.some(({ rule }) => rule === "rail"));
  assert.not.match(run.stderr, "digest");
  assertSameWithoutDigests(folder, run, ...network);
});

test("a snapshot that changed is read, even with its old size and time", () => {
  const folder = collected();
  const file = join(folder, "node6.json");
  const [old, { size, mtimeNs }] = [join(scratch(), "old"), statSync(file, { bigint: true })];
  execFileSync("cp", ["-p", file, old]);
  writeFileSync(file, readFileSync(file, "utf8").replace("2.4.1", "1.9.0"));
  execFileSync("touch", ["-r", old, file]);
  const now = statSync(file, { bigint: true });
  assert.equal([now.size, now.mtimeNs], [size, mtimeNs]);
  const run = fleet(folder);
  assert.match(run.stderr, /digest is of another snapshot: node6\n$/);
  assert.equal(JSON.parse(run.report).findings.find(({ rule }) => rule === "peer-bios").hosts, ["node5", "node6"]);
  assertSameWithoutDigests(folder, run);
});

test("a digest of another policy is not trusted, whichever of the two has none", () => {
  for (const [made, asked] of [
    [[], ["--policy", POLICY]],
    [["--policy", POLICY], []],
  ]) {
    const folder = collected(...made);
    const run = fleet(folder, ...asked);
    assert.match(run.stderr, "digest was made with another policy: node0");
    assertSameWithoutDigests(folder, run, ...asked);
  }
});

test("a digest of another release, of the same version, is not trusted", () => {
  const [folder, other] = [collected(), scratch()];
  cpSync(join(ROOT, "dist"), other, { recursive: true });
  appendFileSync(join(other, "fleet-worker.cjs"), "// One more rule.\n");
  const args = ["collect", "--root", roots[1], "--host", "node1", "--digest", "-o", `${folder}/`];
  assert.is(spawnSync(process.execPath, [join(other, "hopscope.cjs"), ...args]).status, 0);
  const run = fleet(folder);
  assert.match(run.stderr, /^notice: .* another release of hopscope: node1\n$/);
  assert.ok(run.opened.includes("node1"));
});

test("a digest that is edited, cut off, or another host's hides no fault; one with no snapshot is no node", () => {
  const folder = collected();
  const digestOf = (host) => join(folder, ".digests", `${host}.json.digest`);
  writeFileSync(digestOf("node5"), readFileSync(digestOf("node5"), "utf8").replace("1.9.0", "2.4.1"));
  writeFileSync(digestOf("node2"), readFileSync(digestOf("node2")).subarray(0, 500));
  cpSync(digestOf("node1"), digestOf("node3"));
  rmSync(join(folder, "node4.json"));
  const run = fleet(folder);
  assert.match(run.stderr, "is damaged: node2, node5");
  assert.match(run.stderr, "of another snapshot: node3");
  assert.is(JSON.parse(run.report).nodes, 6);
  assertSameWithoutDigests(folder, run);
});

test("a copy of the folder is known by its bytes", () => {
  const copy = scratch();
  cpSync(collected(), copy, { recursive: true });
  const run = fleet(copy);
  assert.is(run.stderr, "");
  assertSameWithoutDigests(copy, run);
});

test("a digest needs a file, and a bad policy costs no collection", () => {
  const folder = scratch();
  for (const [args, cause] of [
    [["--digest"], "give -o DIR/"],
    [["--digest", "-o", "/dev/null"], "give -o DIR/"],
    [["--policy", POLICY, "-o", `${folder}/`], "--policy is for --digest"],
    [["--digest", "--policy", join(folder, "absent.yaml"), "-o", `${folder}/`], "absent.yaml"],
  ]) {
    const { status, stdout, stderr } = hopscope(["collect", "--root", roots[0], "--host", "a", ...args]);
    assert.equal([status, stdout, readdirSync(folder)], [2, "", []]);
    assert.match(stderr, cause);
  }
});

testNeeding([program("script")], "a long run shows progress on a terminal, and nowhere else", () => {
  const [folder, server] = [scratch(), snapshotOf(gpuServer())];
  for (let at = 0; at < 300; at++)
    writeFileSync(join(folder, `${at}.json`), serializeSnapshot({ ...server, host: `n${at}` }));
  const env = { ...process.env, NODE: process.execPath, PROGRAM, FOLDER: folder };
  const command = '"$NODE" "$PROGRAM" fleet "$FOLDER"';
  const { stdout } = spawnSync(findProgram("script"), ["-qec", command, "/dev/null"], { env, encoding: "utf8" });
  assert.match(stdout, /Reading \d+ of 300/);
  assert.is(hopscope(["fleet", folder]).stderr, "");
});

test.run();
