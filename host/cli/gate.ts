import { policyToYaml } from "../analysis/check/policy.js";
import type { Severity } from "../api/index.js";
import { reaches } from "../model/severity.js";
import type { GateFormat } from "../render/gate/formats.js";
import type { GateOptions } from "../render/gate/index.js";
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
export async function printGate<Report extends { notices: string[] }>(
  report: Report,
  args: GateArguments,
  {
    verdicts,
    asText,
    ...options
  }: { verdicts: Verdict[]; asText(report: Report, terminal: Terminal): string } & GateOptions,
): Promise<void> {
  const { format, failOn } = args;
  const hasFailed = verdicts.some(({ findings }) => reaches(findings, failOn));
  const isBlind = !hasFailed && verdicts.some(({ nothingChecked }) => nothingChecked);
  if (format === "text" || format === "json") printReport(report, args, asText);
  else {
    const { FAILURE_FORMATS, formatVerdicts } = await import("../render/gate/index.js");
    if (isBlind && FAILURE_FORMATS[format]) throw new InputError(NOTHING_CHECKED);
    printReport(report, args, () => formatVerdicts(verdicts, format, { ...options, failOn }));
  }
  if (hasFailed) process.exitCode = EXIT_FAILED;
  else if (isBlind) throw new InputError(NOTHING_CHECKED);
}

/** In a monitor's format, puts the failure in the place of the last result. */
export async function printFailure(
  { format = "text", output }: Partial<GateArguments>,
  { message }: Error,
): Promise<void> {
  const text = (await import("../render/gate/index.js")).FAILURE_FORMATS[format]?.(message);
  if (text) writeOutput(output, text);
}

/** As YAML where the file's name asks for that. */
export function writePolicy(policy: Policy, output: string | undefined): void {
  writeOutput(output, /\.ya?ml$/i.test(output ?? "") ? policyToYaml(policy) : toJson(policy));
}
