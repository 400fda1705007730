// Which accelerators belong together.

import { connectionBetween } from "../core/connection.js";
import type { MachineNode } from "../core/machine.js";
import { groupBy } from "../model/collections.js";
import type { PcieClassName } from "../model/link-words.js";
import { switchesAbove } from "./ancestors.js";
import { pairMatrices } from "./matrix.js";

/** The sets that `areJoined` connects, directly or through others, each in the order given. */
export function connected<Item>(items: Item[], areJoined: (a: number, b: number) => boolean): Item[][] {
  const sets = items.map(() => -1);
  for (const first of items.keys()) {
    const reached = sets[first] < 0 ? [first] : [];
    if (reached.length > 0) sets[first] = first;
    for (const from of reached) {
      for (const other of items.keys()) {
        if (sets[other] >= 0 || !areJoined(from, other)) continue;
        sets[other] = first;
        reached.push(other);
      }
    }
  }
  return [...groupBy(items.keys(), (at) => sets[at]).values()].map((own) => own.map((at) => items[at]));
}

export function fabricGroups(devices: MachineNode[]): MachineNode[][] {
  return connected(devices, (a, b) => Boolean(connectionBetween(devices[a], devices[b])?.isFabric));
}

/** The sets whose paths are all of these PCIe classes or nearer. */
export function pcieGroups(devices: MachineNode[], classes: PcieClassName[]): MachineNode[][] {
  const { pcie } = pairMatrices(devices[0].machine, devices);
  return connected(devices, (a, b) => classes.includes(pcie[a][b] as PcieClassName));
}

/** The lowest switch that is above all of them, and that is not inside one card. */
export function sharedSwitch(devices: MachineNode[]): MachineNode | undefined {
  const above = devices.map(switchesAbove);
  return above[0].find((node) => above.every((own) => own.includes(node)));
}
