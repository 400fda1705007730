import type { CommandModule } from "yargs";
import { matrixCommand } from "./matrix.js";
import { pathCommand } from "./path.js";
import { showCommand } from "./show.js";
import { validateCommand } from "./validate.js";

/** In the order of `--help`. */
export const COMMANDS: CommandModule[] = [
  // One line each.
  showCommand,
  matrixCommand,
  pathCommand,
  validateCommand,
];
