import { DEVICE_SETS, matrix } from "../../analysis/matrix.js";
import { matrixText } from "../../render/text/matrix.js";
import { defineCommand, FILE_ARGUMENT, OUTPUT_OPTION, printReport, TEXT_OR_JSON } from "../command.js";
import { loadMachine } from "../io.js";

export const matrixCommand = defineCommand({
  usage: "matrix [file]",
  summary: "Switches, PCIe class and best link between each pair of devices",
  examples: [
    ["matrix", "This machine's accelerators and NICs"],
    ["matrix lstopo.xml --format json", "From an hwloc export, for a program"],
  ],
  positionals: { file: FILE_ARGUMENT },
  options: {
    devices: {
      choices: DEVICE_SETS,
      default: DEVICE_SETS[0],
      describe: "The default is accelerators and NICs; all is every PCI function that is not a bridge",
    },
    format: TEXT_OR_JSON,
    output: OUTPUT_OPTION,
  },
  async run(args) {
    printReport(matrix(await loadMachine(args.file), { devices: args.devices }), args, matrixText);
  },
});
