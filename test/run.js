// Runs the uvu suites whose paths contain one of the arguments (all by default), one process each,
// and ends with one line of totals.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";

const filters = process.argv.slice(2);
const queue = readdirSync(import.meta.dirname, { recursive: true })
  .filter((file) => file.endsWith(".test.js") && (filters.length === 0 || filters.some((part) => file.includes(part))))
  .sort();
const totals = { passed: 0, failed: 0, skipped: 0 };

function runSuite(file) {
  const args = ["--import", "tsx", join(import.meta.dirname, file)];
  return new Promise((resolve) => {
    execFile(process.execPath, args, { maxBuffer: 1 << 26, timeout: 900_000 }, (error, stdout, stderr) =>
      resolve({ error, output: stripVTControlCharacters(stdout + stderr) }),
    );
  });
}

async function drainQueue() {
  for (let file = queue.shift(); file; file = queue.shift()) {
    const { error, output } = await runSuite(file);
    const count = (label) => Number(output.match(new RegExp(`^\\s*${label}:\\s+(\\d+)`, "m"))?.[1] ?? 0);
    const skips = output.match(/SKIP .*/g) ?? [];
    const passed = count("Passed");
    // A suite that died, or ran nothing, has failed whatever it counted.
    const failed = Math.max(count("Total") - passed, error || passed + skips.length === 0 ? 1 : 0);
    totals.passed += passed;
    totals.failed += failed;
    totals.skipped += skips.length;
    console.log(failed ? `FAIL ${file}\n${output}` : [`ok   ${file} (${passed})`, ...skips].join("\n     "));
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, drainQueue));
if (totals.skipped) console.log(`${totals.skipped} skipped`);
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed ? 1 : 0;
