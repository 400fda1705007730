// A full disk, a closed pipe or a kill never leaves half a snapshot in place of a good one.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  watch,
  writeFileSync,
} from "node:fs";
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

test("/dev/stdout and /dev/fd/3 add to a redirected log", () => {
  const whole = hopscope(COLLECT.slice(1)).stdout;
  for (const [name, redirect] of [
    ["/dev/stdout", ">>"],
    ["/dev/fd/3", "3>>"],
    ["/dev/stderr", "2>>"],
  ]) {
    const [, file] = goodFile();
    inShell(`"$@" ${redirect} ${file}; echo end >> ${file}`, ...COLLECT, "-o", name);
    assert.ok(readFileSync(file, "utf8") === `good${whole}end\n`, name);
  }
  assert.ok(hopscope([...COLLECT.slice(1), "-o", "/dev/stdout"]).stdout === whole);
});

test("a file keeps its mode and owner, whatever the umask", () => {
  const [, file] = goodFile();
  // Only root can give a file away, and anyone can give it to a group of theirs.
  const isRoot = process.getuid() === 0;
  const owner = isRoot ? [4321, 4322] : [process.getuid(), process.getgroups().at(-1)];
  chownSync(file, ...owner);
  chmodSync(file, 0o664);
  assert.is(inShell('umask 077; "$@"', ...COLLECT, "-o", file).status, 0);
  const { uid, gid, mode, size } = statSync(file);
  assert.equal([uid, gid, mode & 0o777, size > 4], [...owner, 0o664, true]);
});

test("a read-only file is refused, and a link is written through, even a dangling one", () => {
  const [folder, file] = goodFile();
  const write = (name) => hopscope([...COLLECT.slice(1), "-o", join(folder, name)]);
  chmodSync(file, 0o444);
  assert.match(write("node.json").stderr, "node.json: cannot write: the file is read-only");
  assert.is(readFileSync(file, "utf8"), "good");
  for (const [name, target] of [
    ["first", "second"],
    ["second", "new.json"],
    ["loop", "loop"],
    ["lost", "none/x"],
  ])
    symlinkSync(target, join(folder, name));
  assert.equal(
    ["first", "loop", "lost"].map((name) => write(name).status),
    [0, 2, 2],
  );
  assert.equal([readlinkSync(join(folder, "first")), readlinkSync(join(folder, "lost"))], ["second", "none/x"]);
  assert.match(readFileSync(join(folder, "new.json"), "utf8"), "hopscope-snapshot");
});

test("no command writes over its own input, by any name", () => {
  const [folder, file] = goodFile();
  const whole = hopscope(COLLECT.slice(1)).stdout;
  writeFileSync(file, whole);
  const link = join(scratch(), "link");
  symlinkSync(file, link);
  for (const args of [
    ["check", file],
    ["redact", link],
    ["import", file],
    ["fleet", folder],
    ["show", "-"],
  ]) {
    const { status, stderr } = inShell(`"$@" < ${file}`, PROGRAM, ...args, "-o", file);
    assert.equal([status, readFileSync(file, "utf8") === whole], [2, true], args[0]);
    assert.match(stderr, "node.json: cannot write: it is an input of this command");
  }
});

test("a fleet on standard input that is killed leaves nothing behind", async () => {
  const folder = scratch();
  const child = spawn(process.execPath, [PROGRAM, "fleet", "-"], { env: { ...process.env, TMPDIR: folder } });
  // More than a pipe holds, so that it has begun to keep the stream when this returns.
  await new Promise((resolve) => child.stdin.write("{".repeat(4 << 20), resolve));
  child.kill("SIGKILL");
  await once(child, "close");
  assert.equal(readdirSync(folder), []);
});

test("text from a snapshot cannot begin a line of JUnit or SVG, which a CI log would obey", () => {
  const snapshot = hopscope(COLLECT.slice(1)).json();
  const hostile = "x\n::error::a\r::error::b\n##[error]c";
  snapshot.host = hostile;
  snapshot.sources.push({ kind: "nvml", origin: "", status: "timeout", reason: hostile, data: null });
  for (const args of [
    ["check", "-", "--format", "junit"],
    ["export", "-", "--format", "svg"],
  ]) {
    const { stdout } = hopscope(args, { input: JSON.stringify(snapshot) });
    assert.match(stdout, "::error::a");
    assert.not.match(stdout, /^\s*(::|##\[)/m);
  }
});

test.run();
