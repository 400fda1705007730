import type { Machine, MachineNode } from "../core/machine.js";
import { normalizeAddress } from "../model/address.js";
import { InputError } from "../snapshot/errors.js";
import { listOf } from "../wording/words.js";

/** Every name of a device but its slot, in lower case. */
export function deviceNames({ label, address, part }: MachineNode): string[] {
  const uuid = part.serials?.uuid;
  return [
    label,
    address,
    ...(uuid ? [uuid, `gpu-${uuid}`] : []),
    ...(part.interfaces ?? []).map(({ name }) => name),
    ...Object.entries(part.indices ?? {}).map(([library, index]) => index !== undefined && `${library}:${index}`),
  ].flatMap((name) => (name ? [name.toLowerCase()] : []));
}

/** As `deviceNames` spells it: `GPU 2` is `gpu2`, and `00000000:26:00.0` is `0000:26:00.0`. */
export function plainName(name: string): string {
  return (
    normalizeAddress(name) ??
    name
      .trim()
      .toLowerCase()
      .replace(/^(gpu|npu|acc|nic|disk|dev|nvs)[\s#]+(?=\d+$)/, "$1")
  );
}

/** The endpoints that go by `name`: a label, address, interface, UUID, `cuda:0`, or slot (`slot 3`, `slot:3`, `3`). */
export function findDevices(machine: Machine, name: string): MachineNode[] {
  const wanted = plainName(name);
  const endpoints = machine.treeOrder.filter((node) => node.isEndpoint);
  const named = endpoints.filter((node) => deviceNames(node).includes(wanted));
  if (named.length > 0) return named;
  const slots = [name.trim().toLowerCase(), wanted.replace(/^slot[\s:=]*/, "")];
  const bySlot = endpoints.filter(({ slot }) => slot && slots.includes(slot.name.toLowerCase()));
  if (bySlot.length > 0) return bySlot;
  return endpoints.filter(({ slot }) => slot?.claims.some((claim) => slots.includes(claim.name.toLowerCase())));
}

/** The one device that goes by `name`; of a card with several functions, the first. */
export function findDevice(machine: Machine, name: string): MachineNode {
  const found = findDevices(machine, name);
  if (found.length === 0) {
    const labels = machine.treeOrder.filter((node) => node.isEndpoint && node.matters).map(({ label }) => label);
    const known = labels.length > 0 ? `; this machine has ${listOf(labels, 16)}` : "";
    throw new InputError(`no device is called "${name}" (give a label, address, slot or interface name)${known}`);
  }
  if (found.some(({ card }) => card !== found[0].card)) {
    const choices = found.map(({ label, address }) => `${label} at ${address}`);
    throw new InputError(`"${name}" may be any of ${listOf(choices)}; give a label or an address`);
  }
  return found[0];
}
