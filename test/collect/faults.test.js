// A driver that hangs or crashes is exactly when people need the snapshot.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, matrix, open, redact } from "../../host/api/index.js";
import { collect } from "../../host/api/node.js";
import { hopscope, PROGRAM, scratch } from "../support/cli.js";
import { square } from "../support/matrices.js";
import { testNeeding } from "../support/needs.js";
import { compiler, play, snapshotOf } from "../support/play.js";
import { hccsServer, nvswitchServer } from "../support/played-machines.js";

const statuses = ({ sources }) => Object.fromEntries(sources.map(({ kind, status }) => [kind, status]));

testNeeding([compiler], "with one library hung and one crashed, collect exits 0 and the rest is whole", async () => {
  const sick = play(nvswitchServer({ faults: { "nvmlDeviceGetNvLinkState.3": "hang", cuInit: "crash" } }));
  const flags = [...sick.flags, ...play(hccsServer()).flags, "--sources", "nvml,cuda,acl,dcmi"];
  // The hang never ends and ignores SIGTERM, so only the collector's own limit lets this return.
  const { status, stdout, stderr } = hopscope(["collect", "--timeout", "8", ...flags]);
  assert.is(status, 0, stderr);
  assert.match(stderr, /nvml.*nvmlDeviceGetNvLinkState\(3, 0\): no answer within 8 s/);
  assert.match(stderr, /cuda.*cuInit\(0\): crashed with SIGSEGV/);

  const snapshot = open(stdout);
  assert.equal(statuses(snapshot), { nvml: "timeout", cuda: "failed", acl: "ok", dcmi: "ok" });
  const whole = await snapshotOf(hccsServer());
  assert.equal(
    snapshot.sources.slice(2).map(({ data }) => data),
    whole.sources.map(({ data }) => data),
  );
  const { devices, link } = matrix(snapshot);
  assert.is(devices.filter(({ kind, uuid }) => kind === "gpu" && uuid).length, 8, "what came before the hang is kept");
  assert.equal(link[0].slice(0, 3), ["X", "NV18", "NV18"]);
  assert.is(link[0][3], null, "a link that was never asked about is unknown");
});

testNeeding([compiler], "a library that exits has its last words recorded", async () => {
  const { sources } = await snapshotOf(hccsServer({ faults: { aclInit: "exit" } }));
  assert.equal(
    sources.map(({ status }) => status),
    ["failed", "ok"],
  );
  assert.match(sources[0].reason, 'aclInit(): exited with code 0 after printing "fatal: the driver gave up"');
});

testNeeding([compiler], "what a library prints is not taken for its answers", async () => {
  const snapshot = await snapshotOf(hccsServer({ faults: { aclInit: "chatter" } }), { sources: ["acl"] });
  assert.equal(statuses(snapshot), { acl: "ok" });
  assert.equal(
    matrix(snapshot).link,
    square(8, () => "HCCS"),
  );
});

testNeeding([compiler], "no hardware is absent, and a broken driver has failed", async () => {
  const outcomes = async (faults) =>
    (await snapshotOf(nvswitchServer({ faults }))).sources.map((one) => `${one.status} ${one.reason}`);
  assert.equal(await outcomes({ nvmlInit_v2: 9, cuInit: 100 }), [
    "absent nvmlInit_v2: driver not loaded (error 9)",
    "absent cuInit: no device (error 100)",
  ]);
  assert.equal(await outcomes({ nvmlInit_v2: 18, cuInit: 802 }), [
    "failed nvmlInit_v2: the library does not match the driver (error 18)",
    "failed cuInit: system not ready (error 802)",
  ]);
});

testNeeding([compiler], "a library is found on the loader's path, and then where its installer puts it", async () => {
  const { folder } = play(hccsServer());
  const origin = (env) =>
    hopscope(["collect", "--sources", "acl"], { env: { ...process.env, ...env } }).json().sources[0].origin;
  assert.is(origin({ LD_LIBRARY_PATH: folder }), "libacl_rt.so");
  const home = scratch();
  symlinkSync(folder, join(home, "lib64"));
  const { sources } = hopscope(["collect", "--sources", "acl"], {
    env: { ...process.env, ASCEND_HOME_PATH: home },
  }).json();
  assert.is(sources[0].status, "ok");
});

test("a library that was named and does not load has failed", async () => {
  const { sources } = await collect({ sources: ["nvml"], libraries: { nvml: join(scratch(), "none.so") } });
  assert.is(sources[0].status, "failed");
  assert.match(sources[0].reason, "none.so did not load");
});

testNeeding([compiler], "the collector's own lack of file handles is no driver's fault", () => {
  const { flags } = play(nvswitchServer({ faults: { nvmlInit_v2: "handles" } }));
  const causes = [];
  for (const limit of [21, 24, 30, 100]) {
    const command = [process.execPath, PROGRAM, "collect", "--sources", "sysfs,nvml,cuda", ...flags];
    const { stdout, stderr } = spawnSync("sh", ["-c", `ulimit -n ${limit}; exec "$@"`, "sh", ...command], {
      encoding: "utf8",
    });
    if (!stdout) continue;
    const snapshot = open(stdout);
    causes.push(...snapshot.sources.flatMap(({ cause }) => cause ?? []));
    assert.match(stderr, "too few file handles");
    const { findings, passed } = check(snapshot);
    assert.not([...findings.map(({ rule }) => rule), ...passed].includes("driver-fault"), `${limit}: ${stderr}`);
  }
  assert.equal([...new Set(causes)], ["collector"]);
  assert.ok(causes.length > 2);
});

test("a scheduler's job id is recorded, and stays a mark when redacted", () => {
  const env = { PATH: process.env.PATH, PBS_JOBID: "4711.head.example.org" };
  const snapshot = hopscope(["collect", "--sources", "hwloc"], { env }).json();
  assert.is(snapshot.context.job, env.PBS_JOBID);
  assert.match(redact(snapshot).context.job, /^job-\w+$/);
});

test.run();
