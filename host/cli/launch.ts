// What `hopscope` runs: the bundled program, with V8's cache of its compiled code. Compiling it would take longer
// than most commands do. V8 passes over a cache that another release of Node made.
import { readFileSync } from "node:fs";
import { Script } from "node:vm";

const filename = `${import.meta.dirname}/program.js`;
// The bundle is ASCII, which decodes fastest as Latin-1.
const source = readFileSync(filename, "latin1");
const script = new Script(source, { filename, cachedData: readFileSync(`${import.meta.dirname}/program.cache`) });
script.runInThisContext()(require, import.meta.dirname);
