import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { hopscope, PROGRAM, scratch } from "../support/cli.js";
import { openFile } from "../support/formats.js";
import { devicesOf, unplug } from "../support/machines/parts.js";
import { gpuServer } from "../support/machines/servers.js";
import { writeSysfs } from "../support/machines/sysfs.js";
import { ROOT, testNeeding } from "../support/needs.js";
import { slurmCluster, withSlurm } from "../support/slurm.js";

const NODES = ["node01", "node02", "node03"];

/** Runs the manual's srun line. With `roots`, each node's hopscope reads a saved tree in place of this machine. */
async function collectAll(roots) {
  const [recipe] = /^srun .*/m.exec(readFileSync(join(ROOT, "docs/fleet-collecting.md"), "utf8"));
  const [bin, fleet] = [scratch(), join(scratch(), "the fleet")];
  const own = roots ? `--root "${roots}/$SLURMD_NODENAME"` : "";
  writeFileSync(join(bin, "hopscope"), `#!/bin/sh\nexec "${process.execPath}" "${PROGRAM}" "$@" ${own}\n`, {
    mode: 0o755,
  });
  await withSlurm({ nodes: NODES }, (slurm) => {
    const env = { ...slurm.env, NODES: `${NODES.length}`, FLEET: fleet, PATH: `${bin}:${slurm.env.PATH}` };
    const { status, stderr } = spawnSync("sh", ["-c", recipe], { env, encoding: "utf8", timeout: 120_000 });
    assert.is(status, 0, stderr);
  });
  return fleet;
}

/** The report, once it is shown to be the same from the digests as from the snapshots. */
function reportEitherWay(fleet) {
  assert.is(readdirSync(join(fleet, ".digests")).length, NODES.length);
  const fromDigests = hopscope(["fleet", fleet, "--format", "json"]);
  assert.not.match(fromDigests.stderr, "digest");
  rmSync(join(fleet, ".digests"), { recursive: true });
  const fromSnapshots = hopscope(["fleet", fleet, "--format", "json"]);
  assert.equal([fromDigests.status, fromDigests.stdout], [fromSnapshots.status, fromSnapshots.stdout]);
  return fromDigests.json();
}

testNeeding(slurmCluster, "the manual's srun line leaves a snapshot and a digest of each node", async () => {
  const fleet = await collectAll();
  assert.is(reportEitherWay(fleet).nodes, NODES.length);
  assert.equal(
    readdirSync(fleet).sort(),
    NODES.map((node) => `${node}.json.gz`),
  );
  const { host, sources } = openFile(join(fleet, "node02.json.gz"));
  assert.equal([host, sources[0].kind], ["node02", "sysfs"]);
});

testNeeding(slurmCluster, "faults that the nodes' own digests hold are reported as from their snapshots", async () => {
  const roots = scratch();
  for (const [at, host] of NODES.entries()) {
    const server = gpuServer({ host, seed: at + 1 });
    devicesOf(server, "gpu")[0].link.width = 8;
    if (host === "node03") unplug(devicesOf(server, "gpu")[5]);
    writeSysfs(server, join(roots, host));
  }
  const { findings } = reportEitherWay(await collectAll(roots));
  assert.equal(findings.map(({ rule, hosts }) => [rule, hosts]).sort(), [
    ["link-width", NODES],
    ["missing", ["node03"]],
  ]);
});

test.run();
