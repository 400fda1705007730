import { deepStrictEqual } from "node:assert";
import { createContext, Script } from "node:vm";
import { InputError, matrix } from "../../host/api/index.js";
import { seeded } from "../support/random.js";
import { assertWellWorded, exercise } from "./exercise.js";
import { mutate } from "./mutate.js";

/** Far above any honest case, even on a busy machine. */
const HANG_MILLISECONDS = 60_000;
const script = new Script("action()");
const context = createContext({});

/** Stops endless loops too, in JavaScript, a regular expression or the core. */
function withTimeLimit(action) {
  context.action = action;
  return script.runInContext(context, { timeout: HANG_MILLISECONDS });
}

/** One case. The same `seed`, `index` and list of seeds give the same input. */
export function runCase(seeds, seed, index) {
  const random = seeded(Math.imul(seed, 0x2c1b3c6d) ^ Math.imul(index, 0x297a2d39));
  const from = seeds[index % seeds.length];
  const input = (from.mutate ?? mutate)(from, seeds, random);
  try {
    from.matrix ??= withTimeLimit(() => matrix(from.snapshot));
    try {
      withTimeLimit(() => (from.exercise ?? exercise)(input, from, random.pick(seeds), random));
      return { from, input, outcome: "read" };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      assertWellWorded(error.message);
      if (random.chance(0.1)) deepStrictEqual(matrix(from.snapshot), from.matrix, "an error left the core unusable");
      return { from, input, outcome: "refused" };
    } finally {
      deepStrictEqual(Object.keys(Object.prototype), [], "the prototype is polluted");
    }
  } catch (error) {
    return { from, input, outcome: "failed", error };
  }
}
