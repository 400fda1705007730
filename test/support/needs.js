import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "uvu";

export const ROOT = join(import.meta.dirname, "../..");
export const SHARED = join(ROOT, "../shared");

export function findProgram(name) {
  const folders = [...process.env.PATH.split(delimiter), "/usr/sbin", join(ROOT, ".cache/conda/bin")];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

export const shared = { met: existsSync(join(SHARED, "corpus")), reason: "../shared is not here", optional: true };
export const program = (name) => ({ met: Boolean(findProgram(name)), reason: `${name} is not installed` });

/** A test that skips, saying why, when a need is not met. CI installs every program, so there it fails instead. */
export function testNeeding(needs, name, body) {
  const unmet = needs.filter((need) => !need.met);
  const reason = unmet.map((need) => need.reason).join("; ");
  if (unmet.length === 0) test(name, body);
  else if (process.env.HOPSCOPE_NO_SKIPS && unmet.some((need) => !need.optional)) {
    test(name, () => {
      throw new Error(reason);
    });
  } else console.log(`SKIP ${name}: ${reason}`);
}
