import { open } from "../../analysis/open/index.js";
import { redact } from "../../analysis/redact.js";
import { selftest } from "../../analysis/selftest/index.js";
import { collect } from "../../collect/index.js";
import { runTools, type ToolRun } from "../../collect/tools.js";
import { selftestText } from "../../render/text/selftest.js";
import { InputError } from "../../snapshot/errors.js";
import type { Source } from "../../snapshot/snapshot.js";
import { LIBRARY_OPTIONS, librariesIn, TIMEOUT_OPTION } from "../collect-options.js";
import {
  defineCommand,
  EXIT_COULD_NOT_RUN,
  EXIT_FAILED,
  OUTPUT_OPTION,
  printReport,
  TEXT_OR_JSON,
} from "../command.js";
import { loadSnapshot } from "../load.js";
import { writeSnapshot } from "../snapshot-output.js";

const EXIT_CODES = { agreed: 0, disagreed: EXIT_FAILED, "nothing-compared": EXIT_COULD_NOT_RUN };

function sourcesOf({ command, text, failure }: ToolRun, notices: string[]): Source[] {
  if (failure) notices.push(`${command}: ${failure}`);
  try {
    return open(text, command).sources;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (!failure) notices.push(`not compared: ${error.message.split(";")[0]}`);
    return [];
  }
}

export const selftestCommand = defineCommand({
  usage: "selftest [file]",
  summary: "Whether the libraries' answers agree with the vendors' own tools on this machine",
  examples: [
    ["selftest", "Against whichever of nvidia-smi, npu-smi, rocm-smi and lspci are installed"],
    ["selftest -o selftest.json", "Also write both sides, redacted, to send to us"],
    ["selftest selftest.json", "Compare such a file again"],
  ],
  positionals: {
    file: { type: "string", describe: "A snapshot that also holds tools' output. Without one: this machine" },
  },
  options: {
    timeout: { ...TIMEOUT_OPTION, describe: "Seconds that each source, and each run of a tool, may take" },
    format: TEXT_OR_JSON,
    output: { ...OUTPUT_OPTION, describe: "Also write the snapshot and the tools' output here, redacted" },
    ...LIBRARY_OPTIONS,
  },
  async run(args) {
    const { file, timeout, format, output } = args;
    if (output === "-") throw new InputError("the report takes standard output, so -o needs a file");
    const notices: string[] = [];
    const snapshot = await (file === undefined
      ? collect({ timeout, libraries: librariesIn(args) })
      : loadSnapshot(file));
    if (file === undefined)
      snapshot.sources.push(...(await runTools(timeout)).flatMap((run) => sourcesOf(run, notices)));
    const report = selftest(snapshot);
    printReport({ ...report, notices: [...notices, ...report.notices] }, { format }, selftestText);
    if (output !== undefined) writeSnapshot(redact(snapshot), { output });
    process.exitCode = EXIT_CODES[report.result];
  },
});
