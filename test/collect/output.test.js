// A full disk, a closed pipe or a kill never leaves half a snapshot in place of a good one.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { hopscope, PROGRAM, scratch } from "../support/cli.js";
import { BASE } from "../support/formats.js";
import { testNeeding } from "../support/needs.js";
import { compiler, play } from "../support/play.js";
import { hccsServer } from "../support/played-machines.js";

const root = scratch();
execFileSync("tar", ["-xzf", join(BASE, "sysfs.tar.gz"), "-C", root]);
const COLLECT = [PROGRAM, "collect", "--root", root];

function goodFile() {
  const folder = scratch();
  writeFileSync(join(folder, "node.json"), "good");
  return [folder, join(folder, "node.json")];
}

const inShell = (script, ...args) =>
  spawnSync("sh", ["-c", script, "sh", process.execPath, ...args], { encoding: "utf8" });

async function until(condition) {
  for (let tries = 0; tries < 600 && !condition(); tries++) await setTimeout(50);
  return condition();
}

test("a disk that fills up half way leaves the old file, and nothing else", () => {
  const [folder, file] = goodFile();
  const { status, stderr } = inShell('ulimit -f 8; exec "$@"', ...COLLECT, "-o", file);
  assert.equal([status, readFileSync(file, "utf8"), readdirSync(folder)], [2, "good", ["node.json"]], stderr);
  assert.match(stderr, /^hopscope: .*node.json: cannot write: file too large\n$/);
});

test("a redirect that cannot take it all exits 2", () => {
  for (const script of ['"$@" > /dev/full', `ulimit -f 8; "$@" > ${join(scratch(), "out")}`]) {
    const { status, stderr } = inShell(script, ...COLLECT);
    assert.is(status, 2, script);
    assert.match(stderr, /^hopscope: standard output: cannot write.*\n$/);
  }
});

test("a closed pipe ends it quietly", async () => {
  const child = spawn(process.execPath, COLLECT);
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
  assert.equal([status, stderr], [0, []]);
});

test("a kill as it starts to write leaves the old file or the whole new one", async () => {
  const whole = hopscope(COLLECT.slice(1)).stdout;
  for (let attempt = 0; attempt < 3; attempt++) {
    const [folder, file] = goodFile();
    const child = spawn(process.execPath, [...COLLECT, "-o", file]);
    const watcher = watch(folder, () => child.kill("SIGKILL"));
    await once(child, "close");
    watcher.close();
    assert.ok(["good", whole].includes(readFileSync(file, "utf8")));
  }
});

testNeeding([compiler], "a signal while a library hangs leaves the old file, and no process behind", async () => {
  const [folder, file] = goodFile();
  const { flags } = play(hccsServer({ faults: { aclInit: "hang" } }));
  const collector = spawn(process.execPath, [PROGRAM, "collect", "--sources", "acl", ...flags, "-o", file]);
  const read = (path) => (existsSync(path) ? readFileSync(path, "utf8").trim() : "");
  const childId = () => read(`/proc/${collector.pid}/task/${collector.pid}/children`);
  assert.ok(
    await until(() => childId() && read(`/proc/${childId()}/maps`).includes("libacl_rt")),
    "the library is loaded",
  );
  const child = childId();
  collector.kill("SIGTERM");
  const [, signal] = await once(collector, "exit");
  const ended = await until(() => !read(`/proc/${child}/cmdline`));
  if (!ended) process.kill(Number(child), "SIGKILL");
  assert.equal(
    [signal, ended, readFileSync(file, "utf8"), readdirSync(folder)],
    ["SIGTERM", true, "good", ["node.json"]],
  );
});

test.run();
