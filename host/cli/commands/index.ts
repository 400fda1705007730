import type { CommandModule } from "yargs";
import { collectCommand } from "./collect.js";
import { importCommand } from "./import.js";
import { diffCommand } from "./diff.js";
import { matrixCommand } from "./matrix.js";
import { pathCommand } from "./path.js";
import { redactCommand } from "./redact.js";
import { showCommand } from "./show.js";
import { validateCommand } from "./validate.js";

/** In the order of `--help`. */
export const COMMANDS: CommandModule[] = [
  // One line each.
  collectCommand,
  showCommand,
  matrixCommand,
  pathCommand,
  diffCommand,
  importCommand,
  redactCommand,
  validateCommand,
];
