import { place } from "../../analysis/place/index.js";
import { placeEnvironment, placeText } from "../../render/text/place.js";
import {
  CHOOSE_OPTION,
  defineCommand,
  FILES_ARGUMENT,
  OUTPUT_OPTION,
  POLICY_OPTION,
  printReport,
  TEXT_OR_JSON,
} from "../command.js";
import { loadPolicy } from "../io.js";
import { loadMachine } from "../load.js";

export const placeCommand = defineCommand({
  usage: "place [files..]",
  summary: "The best-connected N accelerators, with their NICs and CPUs",
  examples: [
    ["place --count 4", "The best four of this machine, and why"],
    ["place --count 2 --free 1,4-7 --format env", "Two of the free ones, as variables for eval"],
  ],
  positionals: { files: FILES_ARGUMENT },
  options: {
    count: { alias: "n", type: "number", demandOption: true, requiresArg: true, describe: "How many accelerators" },
    free: {
      type: "string",
      array: true,
      requiresArg: true,
      describe: "Choose only among these: numbers, ranges, labels, addresses or UUIDs, with commas between",
    },
    policy: POLICY_OPTION,
    format: { ...TEXT_OR_JSON, choices: ["text", "json", "env"] },
    choose: CHOOSE_OPTION,
    output: OUTPUT_OPTION,
  },
  async run(args) {
    const free = args.free?.flatMap((list) => list.split(",")).filter((name) => name.trim());
    const report = place(await loadMachine(args.files, args), {
      count: args.count,
      free,
      policy: await loadPolicy(args.policy),
    });
    printReport(report, args, args.format === "env" ? placeEnvironment : placeText);
  },
});
