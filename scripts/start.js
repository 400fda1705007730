// `npm start`: explains this machine, and an example where it has no accelerators.
import { execFileSync } from "node:child_process";
import { collect, matrix, serializeSnapshot } from "../dist/node.js";

const root = `${import.meta.dirname}/..`;

function explain(file, input) {
  execFileSync(process.execPath, [`${root}/dist/hopscope.cjs`, "explain", file], { input, stdio: ["pipe", 1, 2] });
}

const snapshot = await collect();
explain("-", serializeSnapshot(snapshot));
if (matrix(snapshot, { devices: "accelerators" }).devices.length === 0) {
  console.log("\nThis machine has no accelerators, so here is a made-up one, examples/gpu-server-faulty.json:\n");
  explain(`${root}/examples/gpu-server-faulty.json`);
}
