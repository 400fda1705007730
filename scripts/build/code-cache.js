// node code-cache.js PROGRAM CACHE ARGUMENT…: runs the program once, and saves the code that V8 compiled for that.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { Script } from "node:vm";
import { write } from "./write.js";

const [program, cache] = process.argv.splice(2, 2);
const script = new Script(readFileSync(program, "utf8"));
process.on("exit", () => write(cache, script.createCachedData()));
script.runInThisContext()(createRequire(resolve("dist/hopscope.cjs")), resolve("dist"));
