import type { Command } from "../command.js";
import { checkCommand } from "./check.js";
import { collectCommand } from "./collect.js";
import { diffCommand } from "./diff.js";
import { exportCommand } from "./export.js";
import { fleetCommand } from "./fleet.js";
import { importCommand } from "./import.js";
import { matrixCommand } from "./matrix.js";
import { pathCommand } from "./path.js";
import { placeCommand } from "./place.js";
import { redactCommand } from "./redact.js";
import { reportCommand } from "./report.js";
import { showCommand } from "./show.js";
import { validateCommand } from "./validate.js";

/** In the order of `--help`. */
export const COMMANDS: Command[] = [
  collectCommand,
  showCommand,
  matrixCommand,
  pathCommand,
  diffCommand,
  checkCommand,
  fleetCommand,
  placeCommand,
  importCommand,
  exportCommand,
  reportCommand,
  redactCommand,
  validateCommand,
];
