import type { Severity } from "../../snapshot/generated/common.js";
import { csv } from "../csv.js";
import { toGithub } from "./github.js";
import { toJunit } from "./junit.js";
import { toMarkdown } from "./markdown.js";
import { toPrometheus } from "./prometheus.js";
import type { Verdict } from "./verdict.js";
import { VENDOR_COLUMNS, vendorRows } from "./verdict.js";

export const GATE_FORMATS = ["junit", "markdown", "github", "prometheus", "csv"] as const;
export type GateFormat = (typeof GATE_FORMATS)[number];

export interface GateOptions {
  /** The severity at which JUnit cases fail. */
  failOn?: Severity | "never";
  /** Marks the verdicts as a fleet's, and sums it up. */
  summary?: string;
}

/** Verdicts for a CI system or a monitor. A `CheckReport` is a verdict. */
export function formatVerdicts(
  verdicts: Verdict[],
  format: GateFormat,
  { failOn = "error", summary }: GateOptions = {},
): string {
  if (format === "junit") return toJunit(verdicts, failOn);
  if (format === "csv") return csv([VENDOR_COLUMNS, ...vendorRows(verdicts)]);
  if (format === "markdown") return toMarkdown(verdicts, summary);
  return format === "github" ? toGithub(verdicts) : toPrometheus(verdicts);
}
