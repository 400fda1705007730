import { parsePolicy } from "../../analysis/check/policy.js";
import { analyze } from "../../analysis/join/analyze.js";
import { open } from "../../analysis/open/index.js";
import { printable } from "../../render/text/terminal.js";
import { naming } from "../../snapshot/errors.js";
import { LIMITS } from "../../snapshot/limits.js";
import libraries from "../../sources/libraries.cjs";
import { plural } from "../../wording/words.js";
import { defineCommand, OUTPUT_OPTION, printReport, TEXT_OR_JSON } from "../command.js";
import { displayName, readBytes } from "../io.js";

const POLICY_KEY = /(^|[{,]\s*")(version|expect|system|severity|waive|require|sections)"?\s*:/m;

/** A file that is in no other format, and has a policy's keys, is meant to be one. */
function inspect(bytes: Uint8Array, name: string): { version: number; sources: string[]; policy?: true } {
  try {
    const { snapshot } = naming(name, () => analyze(open(bytes, name)));
    return { version: snapshot.version, sources: snapshot.sources.map(({ kind }) => kind) };
  } catch (error) {
    const text = libraries.encoding().legacyHookDecode(bytes.subarray(0, LIMITS.policyCharacters));
    if (!POLICY_KEY.test(text) || /"(collector|format)"/.test(text)) throw error;
    return { version: parsePolicy(bytes, name).version, sources: [], policy: true };
  }
}

export const validateCommand = defineCommand({
  usage: "validate <file>",
  summary: "Check a file against its schema, and that each source in it can be read",
  examples: [["validate node01.json", "Exit 0 if it is whole, else 2 with the cause"]],
  positionals: {
    file: {
      type: "string",
      demandOption: true,
      describe: "A snapshot, a policy, or any file that hopscope reads",
    },
  },
  options: { format: TEXT_OR_JSON, output: OUTPUT_OPTION },
  async run(args) {
    const report = { file: args.file, valid: true, ...inspect(readBytes(args.file), displayName(args.file)) };
    const kinds = report.sources;
    const summary = report.policy
      ? "a valid policy"
      : `valid, with ${plural(kinds.length, "source")}${kinds.length > 0 ? `: ${kinds.join(", ")}` : ""}`;
    printReport(report, args, () => `${printable(`${displayName(args.file)}: ${summary}`)}\n`);
  },
});
