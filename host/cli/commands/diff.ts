import { diff } from "../../analysis/diff/index.js";
import { reaches } from "../../model/severity.js";
import { diffText } from "../../render/text/diff.js";
import { defineCommand, EXIT_FAILED, FAIL_ON_OPTION, OUTPUT_OPTION, printReport, TEXT_OR_JSON } from "../command.js";
import { isFleet, loadMachine } from "../io.js";

export const diffCommand = defineCommand({
  usage: "diff <old> [new]",
  summary: "What changed, and how bad it is",
  examples: [
    ["diff before.json after.json", "Two boots of one machine"],
    ["diff before.json", "A snapshot against this machine"],
    ["diff before/ after/", "Two collections of a fleet, host by host"],
    ["diff node01.json node02.json --peers", "Two machines of one model"],
  ],
  positionals: {
    old: { type: "string", demandOption: true, describe: "A snapshot or any file that hopscope reads" },
    new: { type: "string", describe: "The same. Without it: this machine" },
  },
  options: {
    peers: { type: "boolean", describe: "Two machines of one model: do not compare serials or fabric ids" },
    "fail-on": FAIL_ON_OPTION,
    format: TEXT_OR_JSON,
    output: OUTPUT_OPTION,
  },
  async run(args) {
    if (isFleet(args.old) && isFleet(args.new))
      return (await import("../fleet/index.js")).printFleetDiff([args.old], [args.new], args);
    const report = diff(await loadMachine(args.old), await loadMachine(args.new), { peers: args.peers });
    printReport(report, args, diffText);
    if (reaches(report.changes, args.failOn)) process.exitCode = EXIT_FAILED;
  },
});
