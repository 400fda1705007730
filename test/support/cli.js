import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./needs.js";

export const PROGRAM = join(ROOT, "dist/hopscope.cjs");

/** Runs the built program. */
export function hopscope(args, options = {}) {
  const settings = { encoding: "utf8", maxBuffer: 1 << 28, timeout: 120_000, ...options };
  const { status, stdout, stderr } = spawnSync(process.execPath, [PROGRAM, ...args], settings);
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

const scratchRoot = mkdtempSync(join(tmpdir(), "hopscope-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder that is removed when the suite ends. */
export function scratch() {
  return mkdtempSync(join(scratchRoot, "t"));
}
