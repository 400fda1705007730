// npm run fuzz -- [--seconds N] [--seed S] [--first INDEX | --case INDEX] [--only PATTERN] [--save FOLDER]
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { runCase } from "./fuzz.js";
import { loadSeeds } from "./seeds.js";

/** Processor time, so that a busy machine raises no false alarm. */
const SLOW_SECONDS = 3;

const text = (value) => ({ type: "string", default: value });
const options = {
  seconds: text("60"),
  seed: text("1"),
  first: text("0"),
  case: { type: "string" },
  only: text(""),
  save: text(".cache/fuzz"),
};
const { values } = parseArgs({ options });
const seeds = (await loadSeeds({ wide: true })).filter(({ name }) => name.match(values.only));
const counts = { read: 0, refused: 0, failed: 0 };
const reported = new Set();

function report(index, { from, input, error }) {
  const kind = error.message.replace(/\d+/g, "").slice(0, 100);
  if (reported.has(kind)) return;
  reported.add(kind);
  const file = join(values.save, `seed-${values.seed}-case-${index}`);
  mkdirSync(values.save, { recursive: true });
  writeFileSync(file, input);
  console.log(
    `--seed ${values.seed} --case ${index}, from ${from.name}, saved as ${file}\n${error.stack.slice(0, 1500)}\n`,
  );
}

const end = Date.now() + values.seconds * 1000;
let index = Number(values.case ?? values.first);
do {
  const before = process.cpuUsage();
  const result = runCase(seeds, Number(values.seed), index);
  const seconds = process.cpuUsage(before).user / 1e6;
  if (seconds > SLOW_SECONDS) result.error ??= new Error(`${result.from.name} took ${seconds} s`);
  counts[result.error ? "failed" : result.outcome]++;
  if (result.error) report(index, result);
  index++;
} while (values.case === undefined && Date.now() < end);

const { read, refused, failed } = counts;
console.log(
  `${read + refused + failed} cases from ${seeds.length} seeds: ${read} read, ${refused} refused, ${failed} failed`,
);
process.exitCode = failed ? 1 : 0;
