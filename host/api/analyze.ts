import type { Reading } from "../core/join.js";
import { Machine } from "../core/machine.js";
import { naming } from "../snapshot/errors.js";
import type { Snapshot } from "../snapshot/snapshot.js";
import { SOURCE_MODULES } from "../sources/index.js";
import { RANKS } from "../sources/module.js";

/** Each function takes either; analyze once to ask several questions. */
export type MachineInput = Snapshot | Machine;

/** Lower is more trusted. Among equals a full tree comes first, and a paste last, to have something to join. */
function precedence({ rank, facts }: Reading): number {
  const addressless = facts.parts.length > 0 && facts.parts.every(({ address }) => !address);
  const fullness = ["functions", "devices", "some"].indexOf(facts.lists);
  return (addressless && rank !== "library" ? RANKS.length : RANKS.indexOf(rank)) * 3 + fullness;
}

/** Reads every source of a snapshot, joins them and has the core work out the topology. */
export function analyze(input: MachineInput): Machine {
  if (input instanceof Machine) return input;
  const readings = input.sources.flatMap((source): Reading[] => {
    const { kind, origin, data } = source;
    const module = SOURCE_MODULES.find((candidate) => candidate.kind === kind);
    if (!module || data === null) return [];
    return [{ kind, origin, rank: module.rank, facts: naming(origin, () => module.read(source, input)) }];
  });
  return new Machine(input, readings.length > 1 ? readings.sort((a, b) => precedence(a) - precedence(b)) : readings);
}
