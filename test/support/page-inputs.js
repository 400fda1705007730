// Files for the analyzer's tests, and what the commands print of them.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { serializeSnapshot } from "../../host/api/index.js";
import { hopscope, scratch } from "./cli.js";
import { FIXTURES } from "./formats.js";
import { ROOT } from "./needs.js";

export const EXAMPLES = join(ROOT, "examples");
export const [HEALTHY, FAULTY] = ["gpu-server.json", "gpu-server-faulty.json"].map((name) => join(EXAMPLES, name));

/** The sysfs of one boot of the emulated server. It has no date. */
export const boot = (name) => join(FIXTURES, "server", name, "sysfs.tar.gz");

export const printed = (...args) => hopscope([...args, "--format", "json"]).stdout;

/** An example's snapshot with another header. */
export const like = (file, header) => ({ ...JSON.parse(readFileSync(file, "utf8")), ...header });

/** A new folder called `rack`. Each value is a snapshot, text or bytes. */
export function folderOf(files) {
  const folder = join(scratch(), "rack");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content.format ? serializeSnapshot(content, { compact: true }) : content);
  }
  return folder;
}

export const saved = (content, name = "node.json") => join(folderOf({ [name]: content }), name);

/** What a command prints where the folder goes by its own name, as it does in the page. */
export const printedBeside = (folder, ...args) =>
  hopscope([...args, "--format", "json"], { cwd: dirname(folder) }).stdout;
