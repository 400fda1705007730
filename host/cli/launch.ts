// What `hopscope` runs: the bundled program, with V8's cache of the code that this command needs. Compiling it would
// take longer than most commands do. V8 passes over a cache that another release of Node made.
import { readFileSync } from "node:fs";
import { Script } from "node:vm";

/** The commands that have a cache of their own; the build fills this in. */
declare const CACHED_COMMANDS: string[];

const folder = import.meta.dirname;
const cache = CACHED_COMMANDS.includes(process.argv[2]) ? process.argv[2] : "other";
const filename = `${folder}/program.js`;
const script = new Script(readFileSync(filename, "utf8"), {
  filename,
  cachedData: readFileSync(`${folder}/cache/${cache}.bin`),
});
script.runInThisContext()(require, folder);
