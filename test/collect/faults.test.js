// A driver that hangs or crashes is exactly when people need the snapshot.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { matrix, open } from "../../host/api/index.js";
import { collect } from "../../host/api/node.js";
import { hopscope, scratch } from "../support/cli.js";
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

test.run();
