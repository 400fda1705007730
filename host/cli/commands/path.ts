import { path } from "../../api/node.js";
import { pathText } from "../../render/text/path.js";
import { defineCommand, FILE_ARGUMENT, OUTPUT_OPTION, printReport, TEXT_OR_JSON } from "../command.js";
import { loadMachine } from "../io.js";

const DEVICE = {
  type: "string",
  demandOption: true,
  requiresArg: true,
  describe: "A label, address, slot, interface, UUID or index such as cuda:0",
} as const;

export const pathCommand = defineCommand({
  usage: "path [file]",
  summary: "Each hop between two devices, and the narrowest link",
  examples: [
    ["path --from GPU0 --to mlx5_3", "By label and interface"],
    ["path node01.json --from slot:3 --to 9a:00.0", "By slot and address"],
  ],
  options: (yargs) =>
    yargs
      .positional("file", FILE_ARGUMENT)
      .options({ from: DEVICE, to: DEVICE, format: TEXT_OR_JSON, output: OUTPUT_OPTION }),
  async run(args) {
    printReport(path(await loadMachine(args.file), args.from, args.to), args, pathText);
  },
});
