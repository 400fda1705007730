import { policyToYaml } from "../analysis/check/policy.js";
import type { Severity } from "../api/index.js";
import { reaches } from "../model/severity.js";
import { formatVerdicts, type GateFormat } from "../render/gate/index.js";
import type { Verdict } from "../render/gate/verdict.js";
import type { Terminal } from "../render/text/terminal.js";
import { InputError } from "../snapshot/errors.js";
import type { Policy } from "../snapshot/generated/policy.js";
import { NOTHING_CHECKED } from "../wording/words.js";
import { EXIT_FAILED, printReport, toJson } from "./command.js";
import { writeOutput } from "./io.js";

export interface GateArguments {
  format: "text" | "json" | GateFormat;
  failOn: Severity | "never";
  output?: string;
}

/** Prints a gate's report in the format asked for, and sets the exit code by its verdicts. */
export function printGate<Report extends { notices: string[] }>(
  report: Report,
  args: GateArguments,
  {
    verdicts,
    asText,
    summary,
  }: { verdicts: Verdict[]; asText(report: Report, terminal: Terminal): string; summary?: string },
): void {
  const { format, failOn } = args;
  printReport(
    report,
    args,
    format === "text" || format === "json" ? asText : () => formatVerdicts(verdicts, format, { failOn, summary }),
  );
  if (verdicts.some(({ findings }) => reaches(findings, failOn))) process.exitCode = EXIT_FAILED;
  else if (verdicts.some(({ nothingChecked }) => nothingChecked)) throw new InputError(NOTHING_CHECKED);
}

/** As YAML where the file's name asks for that. */
export function writePolicy(policy: Policy, output: string | undefined): void {
  writeOutput(output, /\.ya?ml$/i.test(output ?? "") ? policyToYaml(policy) : toJson(policy));
}
