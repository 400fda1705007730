import { readFileSync } from "node:fs";
import { join } from "node:path";
import { embeddedFile, isExecutable } from "../collect/executable.js";
import { withFile } from "./io.js";

/** A file of dist/: beside the running bundle, or inside the single executable. */
export function shippedFile(name: string): Buffer {
  const path = join(import.meta.dirname, name);
  return isExecutable() ? embeddedFile(name) : withFile(path, "read", () => readFileSync(path));
}
