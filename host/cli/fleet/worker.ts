import { parentPort, workerData } from "node:worker_threads";
import { takeBatches } from "./tasks.js";

for (const batch of takeBatches(workerData)) parentPort?.postMessage(batch);
