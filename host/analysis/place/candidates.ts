// Which accelerators a job may get.

import type { Machine, MachineNode } from "../../core/machine.js";
import { portsOf } from "../../core/placement.js";
import { compareAddresses } from "../../model/address.js";
import { distinct, groupBy } from "../../model/collections.js";
import { INTEL, VENDORS, vendorNumber } from "../../model/vendors.js";
import { InputError } from "../../snapshot/errors.js";
import { brief } from "../../wording/devices.js";
import { listOf } from "../../wording/words.js";
import type { Health } from "../check/usable.js";
import { findDevice } from "../find-device.js";
import { selectDevices } from "../matrix.js";

/** One job runs on one runtime. */
const familyOf = (node: MachineNode): string => `${node.kind} ${node.vendorId}`;

/** A bare number or range is an accelerator's own number, as in `nvidia-smi`, and never a slot. */
function resolveName(machine: Machine, accelerators: MachineNode[], name: string): MachineNode[] {
  const range = /^(\d{1,4})(?:-(\d{1,4}))?$/.exec(name);
  if (!range) {
    const node = findDevice(machine, name);
    if (!accelerators.includes(node)) throw new InputError(`"${name}" is ${node.label}, which is not an accelerator`);
    return [node];
  }
  const [first, last] = [Number(range[1]), Number(range[2] ?? range[1])];
  if (last < first) throw new InputError(`the range "${name}" runs backwards`);
  const family = largestFamily(accelerators);
  return Array.from({ length: last - first + 1 }, (_, offset) => {
    const node = family.find(({ label }) => Number(/\d+$/.exec(label)?.[0]) === first + offset);
    if (!node)
      throw new InputError(
        `no accelerator has the number ${first + offset}; there are ${listOf(
          family.map(({ label }) => label),
          16,
        )}`,
      );
    return node;
  });
}

/** Between equals, not the graphics in the processor. */
function largestFamily(accelerators: MachineNode[]): MachineNode[] {
  const families = [...groupBy(accelerators, familyOf).values()];
  const weight = (family: MachineNode[]): number =>
    family.length + (family[0].part.indices ? 0.5 : 0) - (family[0].vendorId === INTEL.id ? 0.25 : 0);
  return families.sort((a, b) => weight(b) - weight(a))[0];
}

export function findCandidates(
  machine: Machine,
  health: Health,
  names: string[] | undefined,
  notices: string[],
): { family: MachineNode[]; free: Set<MachineNode> } {
  const accelerators = selectDevices(machine, "accelerators").filter((node) => !node.isVirtualFunction);
  if (accelerators.length === 0) throw new InputError("there is no accelerator to place: this machine lists none");
  const named = names?.flatMap((name) => resolveName(machine, accelerators, name.trim()));
  if (named && new Set(named.map(familyOf)).size > 1)
    throw new InputError("the free devices are of several makers or kinds, and one job uses one");
  const family = named?.length
    ? accelerators.filter((node) => familyOf(node) === familyOf(named[0]))
    : largestFamily(accelerators);
  const others = accelerators.filter((node) => !family.includes(node)).map(({ label }) => label);
  if (!named && others.length > 0)
    notices.push(`left out ${listOf(others)}, of another maker or kind; name them as free to place them`);

  const usable = health.usable(distinct(named ?? family), notices);
  const split = usable.filter(({ part }) => part.mig);
  if (split.length > 0) notices.push(`left out ${listOf(split.map(brief))}: it is split by MIG`);
  return { family, free: new Set(usable.filter(({ part }) => !part.mig)) };
}

/** A NIC whose ports are all down stays among them, so that the placement says that it passed it over. */
export function findNics(machine: Machine, health: Health, notices: string[]): MachineNode[] {
  const nics = selectDevices(machine).filter((node) => node.kind === "nic" && !node.isVirtualFunction);
  const isDown = (node: MachineNode): boolean => portsOf(node).every((port) => port.isUp === false);
  const usable = new Set(
    health.usable(
      nics.filter((node) => !isDown(node)),
      notices,
    ),
  );
  return nics.filter((node) => isDown(node) || usable.has(node));
}

/** Those of `family` that a job's variable leaves it. Its runtime stops at the first entry that names nothing. */
export function visibleIn(family: MachineNode[], variables: Record<string, string | undefined>): MachineNode[] {
  const [variable, index] = VENDORS.find(({ id }) => id === family[0].vendorId)?.visible ?? [];
  const entries = variable && variables[variable]?.split(",").map((entry) => entry.trim().toLowerCase());
  if (!entries || !index) return family;
  const inOrder = family.toSorted((a, b) => compareAddresses(a.part, b.part));
  const isNumbered = family.some(({ part }) => part.indices?.[index] !== undefined);
  const named = entries.map((entry) =>
    family.find((node) =>
      /^\d+$/.test(entry)
        ? (isNumbered ? node.part.indices?.[index] : (vendorNumber(node.part) ?? inOrder.indexOf(node))) ===
          Number(entry)
        : entry.length > 4 && `gpu-${node.part.serials?.uuid}`.startsWith(entry),
    ),
  );
  const visible = named.includes(undefined) ? named.slice(0, named.indexOf(undefined)) : named;
  return family.filter((node) => visible.includes(node));
}
