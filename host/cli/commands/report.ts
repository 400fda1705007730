import { basename } from "node:path";
import { check } from "../../analysis/check/index.js";
import { diff } from "../../analysis/diff/index.js";
import { beforeAndAfter } from "../../analysis/join/sequence.js";
import type { Machine } from "../../core/machine.js";
import { Picture } from "../../render/picture/index.js";
import { changeMarks, findingMarks, missingDevices } from "../../render/picture/marks.js";
import { fillAnalyzer } from "../../render/report.js";
import { InputError } from "../../snapshot/errors.js";
import { serializeSnapshot } from "../../snapshot/snapshot.js";
import { defineCommand, OUTPUT_OPTION } from "../command.js";
import { displayName, writeOutput } from "../io.js";
import { loadMachine } from "../load.js";
import { shippedFile } from "../shipped.js";
import { isTerminal, STDOUT } from "../streams.js";

/** The one that the page will open on. */
function firstPicture(machines: Machine[]): string {
  const [first] = machines;
  const dated = machines.map((machine) => ({ machine, host: machine.host, time: machine.snapshot.time }));
  const [before, after] = beforeAndAfter(dated)?.map(({ machine }) => machine) ?? [];
  if (!after) return first ? new Picture(first, { marks: findingMarks(first, check(first).findings) }).toSvg() : "";
  const { changes } = diff(before, after);
  return new Picture(after, {
    marks: changeMarks(after, changes, "after"),
    ghosts: missingDevices(before, changes),
  }).toSvg();
}

export const reportCommand = defineCommand({
  usage: "report [files..]",
  summary: "The offline analyzer as one HTML file, with these snapshots inside",
  examples: [
    ["report node01.json -o report.html", "To attach to a ticket"],
    ["report before.json after.json -o report.html", "Opens on what changed"],
    ["report -o analyzer.html", "The empty analyzer"],
  ],
  positionals: {
    files: {
      type: "string",
      array: true,
      describe: "Snapshots or any files that hopscope reads; - is standard input",
    },
  },
  options: { output: OUTPUT_OPTION },
  async run({ files = [], output }) {
    if (output === undefined && isTerminal(STDOUT))
      throw new InputError("the page is not for a terminal; give -o report.html");
    const machines = await Promise.all(files.map((file) => loadMachine(file)));
    const bases = files.map((file) => basename(displayName(file)));
    const snapshots = machines.map(({ snapshot }, at) => ({
      // Folders are named only where they tell two files apart.
      name:
        bases.indexOf(bases[at]) === bases.lastIndexOf(bases[at])
          ? bases[at]
          : files[at].split(/[\\/]/).slice(-2).join("/"),
      content: serializeSnapshot(snapshot, { compact: true }),
    }));
    writeOutput(output, fillAnalyzer(shippedFile("analyzer.html").toString(), snapshots, firstPicture(machines)));
  },
});
