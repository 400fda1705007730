import { describe } from "../../analysis/describe.js";
import { treeText } from "../../render/text/tree.js";
import { defineCommand, FILE_ARGUMENT, OUTPUT_OPTION, printReport, TEXT_OR_JSON } from "../command.js";
import { loadMachine } from "../io.js";

export const showCommand = defineCommand({
  usage: "show [file]",
  summary: "The tree, with slots, link speeds and every name of each device",
  examples: [
    ["show", "This machine"],
    ["show node01.json --all", "Every PCI function of a snapshot"],
  ],
  positionals: { file: FILE_ARGUMENT },
  options: {
    all: { type: "boolean", describe: "Also switch ports, virtual functions and chipset devices" },
    format: TEXT_OR_JSON,
    output: OUTPUT_OPTION,
  },
  async run(args) {
    printReport(describe(await loadMachine(args.file)), args, (report, terminal) =>
      treeText(report, terminal, args.all),
    );
  },
});
