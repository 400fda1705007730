// No source lists the links between NVSwitches.

import type { Machine, MachineNode } from "../core/machine.js";
import { groupBy } from "../model/collections.js";
import { foldLabels } from "../wording/devices.js";
import { listOf } from "../wording/words.js";
import { nodesById } from "./measured/index.js";

/** The sets of GPUs that share no NVSwitch with each other, by the first source that names the switches. */
function switchIslands(machine: Machine): MachineNode[][] {
  for (const reading of machine.readings) {
    const links = reading.facts.links?.filter(({ far, to }) => far === "switch" && to !== undefined) ?? [];
    if (links.length === 0) continue;
    const nodes = nodesById(machine, reading);
    let islands: { gpus: string[]; switches: Set<unknown> }[] = [];
    for (const [gpu, own] of groupBy(links, ({ from }) => from)) {
      const met = islands.filter(({ switches }) => own.some(({ to }) => switches.has(to)));
      const switches = new Set([...own.map(({ to }) => to), ...met.flatMap((island) => [...island.switches])]);
      const gpus = [...met.flatMap((island) => island.gpus), gpu];
      islands = [...islands.filter((island) => !met.includes(island)), { gpus, switches }];
    }
    return islands.map(({ gpus }) => gpus.flatMap((id) => nodes.get(id) ?? []));
  }
  return [];
}

/** Undefined unless some GPUs are taken to reach each other through NVSwitches that they do not share. */
export function inferredSwitchLinks(machine: Machine): string | undefined {
  const islands = switchIslands(machine);
  if (islands.length < 2) return undefined;
  return `NVLink between ${listOf(islands.map(foldLabels), 4).replace(/, (?=[^,]*$)/, " and ")} is inferred: they share no NVSwitch, and no source lists the links between switches`;
}
