import { test } from "uvu";
import * as assert from "uvu/assert";
import { sourceModules } from "../../host/sources/index.js";
import { testNeeding } from "../support/needs.js";
import { compiler } from "../support/play.js";
import { runCase } from "./fuzz.js";
import { loadSeeds } from "./seeds.js";

const CASES = 600;
const seeds = await loadSeeds();

testNeeding([compiler], "every reader has a seed", () => {
  const seeded = new Set(seeds.flatMap(({ snapshot }) => snapshot.sources.map(({ kind }) => kind)));
  // libhwloc's answer is hwloc XML, and differs with the machine; only `npm run fuzz` adds it.
  assert.equal(
    sourceModules()
      .map(({ kind }) => kind)
      .filter((kind) => !seeded.has(kind)),
    ["hwloc"],
  );
});

test("mutated input is read or refused, and never traps, hangs or gives a broken report", () => {
  const counts = { read: 0, refused: 0 };
  for (let index = 0; index < CASES; index++) {
    const { from, outcome, error } = runCase(seeds, 1, index);
    assert.is.not(outcome, "failed", `case ${index}, from ${from.name}: ${error?.stack}`);
    counts[outcome]++;
  }
  assert.ok(
    Math.min(counts.read, counts.refused) > CASES / 5,
    `the mutations reach both ends: ${JSON.stringify(counts)}`,
  );
});

test.run();
