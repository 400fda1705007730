import { createRequire } from "node:module";
import { join } from "node:path";

export type Koffi = typeof import("koffi");

/** koffi is optional and only a child needs it, so it is loaded on demand. Throws if it is not installed. */
export function loadKoffi(): Koffi {
  return createRequire(join(import.meta.dirname, "index.js"))("koffi");
}
