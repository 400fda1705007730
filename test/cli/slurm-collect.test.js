import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { PROGRAM, scratch } from "../support/cli.js";
import { openFile } from "../support/formats.js";
import { ROOT, testNeeding } from "../support/needs.js";
import { slurmCluster, withSlurm } from "../support/slurm.js";

testNeeding(slurmCluster, "the manual's srun line leaves a snapshot of each node", async () => {
  const [recipe] = /^srun .*/m.exec(readFileSync(join(ROOT, "docs/fleet-collecting.md"), "utf8"));
  const [bin, fleet] = [scratch(), join(scratch(), "the fleet")];
  symlinkSync(PROGRAM, join(bin, "hopscope"));
  await withSlurm({ nodes: ["node01", "node02"] }, (slurm) => {
    const env = {
      ...slurm.env,
      NODES: "2",
      FLEET: fleet,
      PATH: [bin, dirname(process.execPath), slurm.env.PATH].join(":"),
    };
    const { status, stderr } = spawnSync("sh", ["-c", recipe], { env, encoding: "utf8", timeout: 120_000 });
    assert.is(status, 0, stderr);
  });
  assert.equal(readdirSync(fleet).sort(), ["node01.json.gz", "node02.json.gz"]);
  const { host, sources } = openFile(join(fleet, "node02.json.gz"));
  assert.equal([host, sources[0].kind], ["node02", "sysfs"]);
});

test.run();
