import { DEVICE_SETS, matrix } from "../../analysis/matrix.js";
import { matrixText } from "../../render/text/matrix.js";
import { CHOOSE_OPTION, defineCommand, FILES_ARGUMENT, OUTPUT_OPTION, printReport, TEXT_OR_JSON } from "../command.js";
import { loadMachine } from "../load.js";

export const matrixCommand = defineCommand({
  usage: "matrix [files..]",
  summary: "Switches, PCIe class and best link between each pair of devices",
  examples: [
    ["matrix", "This machine's accelerators and NICs"],
    ["matrix lspci.txt topo.txt", "From several files of one machine"],
    ["matrix lstopo.xml --format json", "From an hwloc export, for a program"],
  ],
  positionals: { files: FILES_ARGUMENT },
  options: {
    devices: {
      choices: DEVICE_SETS,
      default: DEVICE_SETS[0],
      describe: "The default is accelerators and NICs; all is every PCI function that is not a bridge",
    },
    full: {
      type: "boolean",
      describe: "In text, also the NICs' own rows, other NICs, and the PCIe class beneath a fabric",
    },
    format: TEXT_OR_JSON,
    choose: CHOOSE_OPTION,
    output: OUTPUT_OPTION,
  },
  async run(args) {
    printReport(matrix(await loadMachine(args.files, args), { devices: args.devices }), args, (report, terminal) =>
      matrixText(report, terminal, args.full || args.devices === "all"),
    );
  },
});
