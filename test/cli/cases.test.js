// Inputs that once got a wrong verdict, each with the right one.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { open, serializeSnapshot } from "../../host/api/index.js";
import { hopscope, scratch } from "../support/cli.js";
import { ROOT, SHARED, shared, testNeeding } from "../support/needs.js";

const snapshot = (name) => join(ROOT, `test/fixtures/cases/snapshots/${name}.json.gz`);
const paste = (name) => join(ROOT, `test/fixtures/cases/pastes/${name}.txt`);
const EXAMPLE = join(ROOT, "examples/gpu-server.json");

function run(...args) {
  const { status, stdout, stderr } = hopscope([...args, "--format", "json"]);
  const report = stdout ? JSON.parse(stdout) : {};
  const told = (report.findings ?? report.changes ?? [])
    .filter(({ severity }) => severity !== "info")
    .map(({ severity, rule, kind, label }) => `${severity} ${kind ?? rule} ${label}`);
  return { status, stderr, told, ...report };
}

test("losing every GPU is as bad as losing one", () => {
  const missing = Array.from({ length: 8 }, (_, at) => `error missing GPU${at}`);
  for (const { status, told } of [
    run("diff", snapshot("nvml-8-gpus"), snapshot("nvml-0-gpus")),
    run("check", snapshot("nvml-0-gpus"), "--baseline", snapshot("nvml-8-gpus")),
  ])
    assert.equal([status, told.filter((line) => line.startsWith("error"))], [1, missing]);
  const { status, changes } = run("diff", snapshot("nvml-8-gpus"), snapshot("nvml-7-gpus"));
  assert.is(status, 1);
  for (const { message } of changes) assert.not.match(message, /(\w+), was \1\b/);
});

test("a source that hung is an error in a diff, and with no evidence nothing is checked", () => {
  assert.equal(run("diff", snapshot("server"), snapshot("sysfs-hung")).told, ["error coverage null"]);
  const { status, passed, stderr } = run("check", snapshot("no-sources"), "--baseline", snapshot("server"));
  assert.equal([status, passed], [2, []]);
  assert.match(stderr, "nothing could be checked");
  assert.is(run("diff", snapshot("server"), snapshot("no-sources")).status, 2);
});

test("a driver that fails, links that are down and a GPU that needs a reset are errors", () => {
  assert.is(run("check", snapshot("nvml-driver-mismatch")).told[0], "error driver-fault null");
  assert.equal(run("check", snapshot("nvml-all-links-down")).told, ["error nvlink GPU0"]);
  assert.equal(run("check", snapshot("nvlink-state-3")).told, ["error nvlink GPU3"]);
  assert.equal(run("check", snapshot("gpu-needs-reset")).told, ["error device-lost GPU3"]);
  assert.equal(run("diff", EXAMPLE, snapshot("gpu-needs-reset")).told, ["error missing GPU3"]);
});

testNeeding([shared], "a Fabric Manager that is gone is a finding", () => {
  assert.match(
    run("check", join(SHARED, "machines/nvml-mock/gb200-fabric-manager-gone/snapshot.json")).told.join(),
    "error fabric-state",
  );
});

test("GPUs that a job or a container hides are no error, and are not placed", () => {
  for (const { status, told } of [
    run("check", snapshot("slurm-job-2-of-8")),
    run("diff", EXAMPLE, snapshot("slurm-job-2-of-8")),
  ])
    assert.equal([status, told], [0, []]);
  assert.match(run("check", snapshot("slurm-job-2-of-8")).notices.join(), /6 GPUs are hidden/);
  for (const name of ["slurm-job-2-of-8", "container-2-of-8"]) {
    const { status, stderr } = run("place", snapshot(name), "-n", "4");
    assert.is(status, 2);
    assert.match(stderr, /only 2 .* hidden/);
    assert.ok(run("place", snapshot(name), "-n", "2").devices.every(({ uuid }) => uuid));
  }
});

test("a GPU that fell off the bus is listed once, and is neither placed nor exported", () => {
  const gpus = run("show", snapshot("gpu-lost")).nodes.filter(({ kind }) => kind === "gpu");
  assert.equal(
    [gpus.length, gpus.filter(({ notes }) => notes.length > 0).map(({ label, address }) => `${label} ${address}`)],
    [8, ["GPU3 0000:2a:00.0"]],
  );
  assert.is.not(run("place", snapshot("gpu-lost"), "-n", "1").devices[0].label, "GPU3");
  assert.is(run("place", snapshot("gpu-lost"), "-n", "8").status, 2);
  const files = hopscope(["export", snapshot("gpu-lost"), "--format", "gres"]).stdout.match(/File=\S+/g);
  assert.equal([files.length, new Set(files).size], [7, 7]);
});

function fleetOf(...groups) {
  const folder = scratch();
  mkdirSync(folder, { recursive: true });
  for (const [name, count] of groups) {
    const content = open(readFileSync(snapshot(name)));
    for (let at = 1; at <= count; at++)
      writeFileSync(
        join(folder, `${name}-${at}.json`),
        serializeSnapshot({ ...content, host: `${name}-${at}` }, { compact: true }),
      );
  }
  const { status, findings, outliers } = run("fleet", folder);
  const hosts = [...findings.flatMap((finding) => finding.hosts), ...outliers.map(({ host }) => host)];
  return [status, [...new Set(hosts.map((host) => host.replace(/-\d+$/, "")))]];
}

test("in a fleet the node that has less is the faulty one, whichever is the majority", () => {
  for (const odd of ["nvml-driver-mismatch", "nvml-0-gpus", "no-sources"])
    assert.equal(fleetOf(["nvml-8-gpus", 9], [odd, 1]), [1, [odd]]);
  assert.equal(fleetOf(["nvml-8-gpus", 7], ["nvml-7-gpus", 3]), [1, ["nvml-7-gpus"]]);
  assert.equal(fleetOf(["server", 3], ["server-all-gpus-gone", 4]), [1, ["server-all-gpus-gone"]]);
  assert.equal(fleetOf(["server", 3], ["server-two-faults", 5]), [1, ["server-two-faults"]]);
  assert.equal(fleetOf(["server", 1], ["server-one-gpu-gone", 1]), [1, ["server-one-gpu-gone"]]);
});

test("a host name with a line break gives a report", () => {
  const { status, stdout, stderr } = hopscope([
    "fleet",
    join(ROOT, "test/fixtures/cases/snapshots/host-with-newline.json"),
  ]);
  assert.equal([status, stderr], [1, ""]);
  assert.match(stdout, "nothing-checked");
});

test("lspci: a dead GPU is an error, and a tree with no names checks nothing", () => {
  const { findings } = run("check", paste("rev-ff"));
  assert.equal(
    findings.map(({ rule, severity, address }) => [rule, severity, address]),
    [["device-lost", "error", "0000:41:00.0"]],
  );
  const { status, notApplicable, notChecked } = run("check", paste("tree-without-names"));
  assert.equal(
    [status, notApplicable.includes("acs"), notChecked.some(({ rule }) => rule === "acs")],
    [2, false, true],
  );
  assert.is(run("check", paste("tree-without-names"), "--require", "acs").status, 1);
});

test("a GPU that is absent from the later of two matrices is missing, unless it is hidden", () => {
  const { status, changes } = run("diff", paste("matrix-8-gpus"), paste("matrix-7-gpus"));
  assert.equal([status, changes[0].kind], [1, "missing"]);
  assert.match(changes[0].message, "a container or a job");
});

test("a link that carries all that its NIC can send is no finding; shared CPUs and ACS on root ports are", () => {
  assert.equal(run("check", paste("onboard-nic-x1")).findings, []);
  const told = (name) =>
    run("check", paste(name))
      .findings.map(({ severity, message }) => `${severity} ${message}`)
      .join("\n");
  assert.is(told("same-cpus-twice"), "warning NUMA nodes 0 and 1 both claim CPUs 0-7");
  assert.match(told("acs-on-root-ports"), /^info .* if peer traffic hangs/);
  assert.match(told("link-fragment"), /^warning .* x4, and the card can do x16; the port is not known/);
});

test.run();
