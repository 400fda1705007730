// `npm start`: this machine's matrix, and an example's where it has no accelerators.
import { execFileSync } from "node:child_process";
import { collect, matrix, serializeSnapshot } from "../dist/node.js";

const root = `${import.meta.dirname}/..`;

function showMatrix(args, input) {
  execFileSync(process.execPath, [`${root}/dist/hopscope.cjs`, "matrix", ...args], { input, stdio: ["pipe", 1, 2] });
}

const snapshot = await collect();
const hasAccelerators = matrix(snapshot, { devices: "accelerators" }).devices.length > 0;
console.log("This machine:\n");
showMatrix(["-", "--devices", hasAccelerators ? "default" : "all"], serializeSnapshot(snapshot));
if (!hasAccelerators) {
  console.log("\nIt has no accelerators, so here is a made-up server, examples/gpu-server.json:\n");
  showMatrix([`${root}/examples/gpu-server.json`]);
}
