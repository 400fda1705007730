import type { CommandModule } from "yargs";
import { collectCommand } from "./collect.js";
import { importCommand } from "./import.js";
import { matrixCommand } from "./matrix.js";
import { pathCommand } from "./path.js";
import { showCommand } from "./show.js";
import { validateCommand } from "./validate.js";

/** In the order of `--help`. */
export const COMMANDS: CommandModule[] = [
  // One line each.
  collectCommand,
  showCommand,
  matrixCommand,
  pathCommand,
  importCommand,
  validateCommand,
];
