// Run by the build: does the usual commands once, so that the cache holds the functions that they need.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { devNull } from "node:os";
import { resolve } from "node:path";
import { Script } from "node:vm";
import { write } from "./write.js";

const [good, faulty] = ["examples/gpu-server.json", "examples/gpu-server-faulty.json"];
const COMMANDS = [
  ["matrix", good],
  ["matrix", "examples/npu-server.json", "--format", "json"],
  ["show", good],
  ["diff", good, faulty],
  ["check", faulty, "--baseline", good, "--policy", "examples/policy.json"],
  ["place", good, "--count", "2"],
  ["import", good],
];

const script = new Script(readFileSync(process.argv[2], "latin1"));
const program = script.runInThisContext();
for (const args of COMMANDS) {
  process.argv = [process.execPath, "hopscope", ...args, "--output", devNull];
  program(createRequire(import.meta.url), resolve("dist"));
  // A command that reads files is done once its promises are.
  await new Promise(setImmediate);
  if (process.exitCode === 2) throw new Error(`hopscope ${args.join(" ")} could not run`);
}
write("dist/program.cache", script.createCachedData());
process.exitCode = 0;
