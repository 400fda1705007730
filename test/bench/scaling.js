// Diff and check, from text, of a machine and of one with ten times the functions.

import { readFileSync } from "node:fs";
import { check, diff, open, serializeSnapshot } from "../../dist/node.js";
import { assignAddresses, devicesOf, unplug } from "../support/machines/parts.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { seeded } from "../support/random.js";
import { wideMachine } from "../support/wide-machine.js";
import { peakMegabytes, race, row, runHopscope } from "./measure.js";
import { saved } from "./server.js";

/** Twelve functions to a switch. The second boot is renumbered, with one GPU narrowed and one gone. */
function twoBoots(switches) {
  const machine = gpuServer({ switches, internals: 0 });
  const before = serializeSnapshot(snapshotOf(machine));
  const gpus = devicesOf(machine, "gpu");
  gpus[3].link.width = 8;
  unplug(gpus.at(-3));
  const after = serializeSnapshot(snapshotOf(assignAddresses(machine, seeded(2))));
  return [saved("before.json", before), saved("after.json", after)];
}

function tenfold() {
  const sizes = [twoBoots(136), twoBoots(1364)];
  const texts = sizes.map((files) => files.map((file) => readFileSync(file, "utf8")));
  const jobs = {
    diff: [([before, after]) => diff(open(before), open(after)).changes, (files) => ["diff", ...files]],
    check: [
      ([before, after]) => check(open(after), { baseline: open(before) }).findings,
      ([before, after]) => ["check", after, "--baseline", before],
    ],
  };
  const tiny = twoBoots(4);
  return Object.entries(jobs).flatMap(([name, [job, argumentsFor]]) => {
    if (job(texts[1]).filter(({ severity }) => severity === "error").length !== 2)
      throw new Error(`${name} lost a fault`);
    // Ten small ones in a row, so that each side pays for the garbage that it makes.
    const [ten, large] = race([() => Array.from({ length: 10 }, () => job(texts[0]).length), () => job(texts[1])], {
      rounds: 7,
      warmUp: 1,
    });
    const idle = peakMegabytes(argumentsFor(tiny));
    const [lesser, greater] = sizes.map((files) => peakMegabytes(argumentsFor(files)) - idle);
    return [
      row(`\`${name}\`, 16,374 functions`, large, "1,638 functions", ten / 10, 12),
      row(`\`${name}\`, 16,374 functions, memory above a tiny machine's`, greater, "1,638 functions", lesser, 12, "MB"),
    ];
  });
}

function againstBaseline() {
  const machine = wideMachine(4096);
  const before = saved("before.json", serializeSnapshot(snapshotOf(machine)));
  const gpus = devicesOf(machine, "gpu");
  gpus[7].link.width = 8;
  unplug(gpus[2000]);
  const after = saved("after.json", serializeSnapshot(snapshotOf(machine)));
  const checks = [["--baseline", before], []].map(
    (more) => () => runHopscope(["check", after, ...more], { allowed: [1] }),
  );
  const [ours, alone] = race(checks, { rounds: 7, warmUp: 1 });
  return row("`check --baseline`, 4,096 GPUs", ours, "`check` alone", alone, 3);
}

export const measure = () => [againstBaseline(), ...tenfold()];
