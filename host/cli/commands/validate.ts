import { printable } from "../../render/text/terminal.js";
import { plural } from "../../wording/words.js";
import { defineCommand, OUTPUT_OPTION, printReport, TEXT_OR_JSON } from "../command.js";
import { displayName, loadMachine } from "../io.js";

export const validateCommand = defineCommand({
  usage: "validate <file>",
  summary: "Check a file against its schema, and that each source in it can be read",
  examples: [["validate node01.json", "Exit 0 if it is whole, else 2 with the cause"]],
  positionals: {
    file: {
      type: "string",
      demandOption: true,
      describe: "A snapshot or any file that hopscope reads",
    },
  },
  options: { format: TEXT_OR_JSON, output: OUTPUT_OPTION },
  async run(args) {
    const { snapshot } = await loadMachine(args.file);
    const kinds = snapshot.sources.map(({ kind }) => kind);
    const report = { file: args.file, valid: true, version: snapshot.version, sources: kinds };
    const summary = `valid, with ${plural(kinds.length, "source")}${kinds.length > 0 ? `: ${kinds.join(", ")}` : ""}`;
    printReport(report, args, () => `${printable(`${displayName(args.file)}: ${summary}`)}\n`);
  },
});
