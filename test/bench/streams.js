// The commands whose output grows with the square of the devices, each written to a file.
import { statSync } from "node:fs";
import { join } from "node:path";
import { serializeSnapshot } from "../../dist/node.js";
import { scratch } from "../support/cli.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { wideMachine } from "../support/wide-machine.js";
import { peakMegabytes, race, row, run, runHopscope } from "./measure.js";
import { saved } from "./server.js";

const ONLY_WRITE = `
  const fs = require("node:fs"), chunk = Buffer.alloc(1 << 16, "x");
  for (let left = Number(process.argv[1]); left > 0; ) left -= fs.writeSync(1, chunk, 0, Math.min(left, chunk.length));`;

export function measure() {
  const file = saved("wide.json", serializeSnapshot(snapshotOf(wideMachine(4096))));
  const into = join(scratch(), "output");
  return [["matrix"], ["matrix", "--format", "json"], ["export", "--format", "csv-pairs"]].flatMap((command) => {
    const peak = peakMegabytes([...command, file], { into });
    const { size } = statSync(into);
    const [ours, writing] = race(
      [
        () => runHopscope([...command, file], { into }),
        () => run(process.execPath, ["-e", ONLY_WRITE, size], { into }),
      ],
      { rounds: 5, warmUp: 0 },
    );
    const name = `\`${command.join(" ")}\`, 4,096 devices`;
    return [
      row(name, ours, `writing ${Math.round(size / 1e6)} MB`, writing, 10),
      row(`${name}, memory`, peak, "the limit", 300, 1, "MB"),
    ];
  });
}
