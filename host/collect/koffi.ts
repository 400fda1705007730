import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { embeddedFile, isExecutable } from "./executable.js";

export type Koffi = typeof import("koffi");

/** Starts the reason of every library's source when there is no way to call any. */
export const NO_KOFFI = "koffi, the optional package that calls vendors' libraries, did not load";

/** The loader takes only files, so the addon is one for a moment, in a folder that nobody else can write to. */
function loadThrough(parent: string): Koffi {
  const folder = mkdtempSync(join(parent, "hopscope-"));
  try {
    const addon = { exports: {} };
    writeFileSync(join(folder, "koffi.node"), embeddedFile("koffi.node"));
    process.dlopen(addon, join(folder, "koffi.node"));
    return addon.exports as Koffi;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** On a compute node the temporary folder may be read-only, full or mounted `noexec`. */
function loadEmbedded(): Koffi {
  const causes: string[] = [];
  for (const parent of [tmpdir(), "/dev/shm", dirname(process.execPath)]) {
    try {
      return loadThrough(parent);
    } catch (error) {
      causes.push((error as Error).message);
    }
  }
  throw new Error(`set TMPDIR to a folder that allows programs to run (${causes[0]})`);
}

/** koffi is optional and only a child needs it, so it is loaded on demand. Throws if it is not installed. */
export function loadKoffi(): Koffi {
  return isExecutable() ? loadEmbedded() : createRequire(join(import.meta.dirname, "index.js"))("koffi");
}
