// npm run fuzz:limits. How long each refusal takes as a whole process, and its peak memory. Targets: 1 s and 512 MB.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { hopscope, scratch } from "../support/cli.js";
import { OVERSIZED } from "./oversized.js";

const folder = scratch();
const [file, probe] = ["input", "probe.cjs"].map((name) => join(folder, name));
// Not resourceUsage(), which counts the memory that this process had when it forked.
writeFileSync(
  probe,
  'process.on("exit", () => console.log(/VmHWM:\\s*(\\d+)/.exec(require("fs").readFileSync("/proc/self/status"))[1]))',
);

for (const [name, [make]] of Object.entries(OVERSIZED)) {
  writeFileSync(file, make());
  const start = performance.now();
  const { status, stdout } = hopscope(["matrix", file], {
    env: { NODE_OPTIONS: `--require ${probe}` },
    timeout: 30_000,
  });
  const [seconds, megabytes] = [(performance.now() - start) / 1000, Number(stdout) / 1024];
  const met = status === 2 && seconds < 1 && megabytes < 512;
  console.log(
    `${name.padEnd(30)} exit ${status}  ${seconds.toFixed(2)} s  ${megabytes.toFixed(0).padStart(4)} MB${met ? "" : "  MISSED"}`,
  );
  if (!met) process.exitCode = 1;
}
