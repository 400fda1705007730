// What `hopscope` runs: the bundled program, with V8's cache of the code that this command needs. Compiling it would
// take longer than most commands do.
import { readFileSync } from "node:fs";
import { Script } from "node:vm";

/** The build fills this in: which Node made the caches, and which commands have their own. */
declare const CACHES: { madeBy: string; commands: string[] };

const folder = import.meta.dirname;
const filename = `${folder}/program.js`;
const name = CACHES.commands.includes(process.argv[2]) ? process.argv[2] : "other";
// V8 does not refuse every cache that it cannot run, such as another processor's.
const fits = CACHES.madeBy === `${process.version} ${process.platform} ${process.arch}`;
const cachedData = fits ? readFileSync(`${folder}/cache/${name}.bin`) : undefined;
// The build writes it in ASCII.
new Script(readFileSync(filename, "latin1"), { filename, cachedData }).runInThisContext()(require, folder);
