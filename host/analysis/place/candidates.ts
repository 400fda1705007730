// Which accelerators a job may get.

import type { Machine, MachineNode } from "../../core/machine.js";
import { INTEL_ID, isPassedThrough } from "../../model/vendors.js";
import { InputError } from "../../snapshot/errors.js";
import { listOf } from "../../wording/words.js";
import { findDevice } from "../find-device.js";
import { selectDevices } from "../matrix.js";

const MAJOR_ALARM = 2;

/** One job runs on one runtime. */
const familyOf = (node: MachineNode): string => `${node.kind} ${node.vendorId}`;

function whyUnusable(node: MachineNode): string | false {
  if (node.isLost) return "it does not answer";
  if (isPassedThrough(node.part)) return "it is held for a virtual machine";
  if (node.part.mig) return "it is split by MIG";
  return (node.part.npu?.health ?? 0) >= MAJOR_ALARM && "its health is a major or critical alarm";
}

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
  const families = [...new Set(accelerators.map(familyOf))].map((key) =>
    accelerators.filter((node) => familyOf(node) === key),
  );
  const weight = (family: MachineNode[]): number =>
    family.length + (family[0].part.indices ? 0.5 : 0) - (family[0].vendorId === INTEL_ID ? 0.25 : 0);
  return families.sort((a, b) => weight(b) - weight(a))[0];
}

export function findCandidates(
  machine: Machine,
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

  const free = new Set(named ?? family);
  for (const node of free) {
    const why = whyUnusable(node);
    if (!why) continue;
    free.delete(node);
    notices.push(`left out ${node.label}: ${why}`);
  }
  return { family, free };
}
