import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratch } from "../support/cli.js";
import { assertTruth, BASE, baseText } from "../support/formats.js";
import { ROOT, testNeeding } from "../support/needs.js";
import { compiler, play } from "../support/play.js";
import { nvswitchServer } from "../support/played-machines.js";

const BUILD = join(ROOT, "scripts/executable.js");
const wholeNode = {
  met: readFileSync(process.execPath).includes("NODE_SEA_FUSE"),
  reason: "this Node is not one file",
  optional: true,
};

testNeeding([compiler, wholeNode], "the executable collects and reads with nothing beside it", () => {
  const [cwd, temporary] = [scratch(), scratch()];
  execFileSync(process.execPath, [BUILD, "-o", "hopscope"], { cwd, stdio: "pipe" });
  const run = (TMPDIR, ...args) => {
    const { status, stdout, stderr } = spawnSync("./hopscope", args, {
      cwd,
      env: { PATH: "", TMPDIR },
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
    assert.is(status, 0, stderr);
    return stdout;
  };
  const archive = join(BASE, "sysfs.tar.gz");
  assertTruth(
    JSON.parse(run(temporary, "matrix", archive, "--devices", "all", "--format", "json")),
    JSON.parse(baseText("truth.json")),
    "executable",
  );
  assert.match(run(temporary, "explain", join(ROOT, "examples/gpu-server-faulty.json")), "link-width");
  const limited = execFileSync(
    "bash",
    [
      "-c",
      'ulimit -v 4000000; ./hopscope import "$0" --host a --digest -o fleet/; ./hopscope fleet fleet 2>&1',
      archive,
    ],
    { cwd, encoding: "utf8", stdio: "pipe" },
  );
  assert.match(limited, /^1 node in 1 group/m);
  assert.not.match(limited, "digest");
  assert.match(run(temporary, "report", archive), /^<!doctype html>/i);
  for (const folder of [temporary, join(temporary, "absent")]) {
    run(folder, "collect", ...play(nvswitchServer()).flags, "--sources", "nvml,cuda", "-o", "node.json.gz");
    assert.is(JSON.parse(run(folder, "matrix", "node.json.gz", "--format", "json")).link[0][7], "NV18");
  }
  assert.ok(JSON.parse(run(temporary, "collect")).sources[0].data.files);
  assert.equal(readdirSync(temporary), []);
});

test("a program that is not this Node is refused", () => {
  const { status, stderr } = spawnSync(process.execPath, [BUILD, "--node", "/bin/sh"], { encoding: "utf8" });
  assert.is(status, 2);
  assert.match(stderr, "is not a whole Node");
});

test.run();
