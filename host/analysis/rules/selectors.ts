// The devices that a policy names.

import type { Machine, MachineNode } from "../../core/machine.js";
import { normalizeAddress } from "../../model/address.js";
import { rdmaName } from "../../model/ports.js";
import type { Selector } from "../../snapshot/generated/policy.js";
import { deviceNames } from "../find-device.js";

export function isSelected(node: MachineNode, { kind, id, model, slot, name, rdma }: Selector): boolean {
  const [vendor, device] = id?.split(":").map((digits) => Number.parseInt(digits, 16)) ?? [];
  const isUnless = (wanted: unknown, test: () => boolean): boolean => wanted === undefined || test();
  return (
    !node.isVirtualFunction &&
    isUnless(kind, () => node.isEndpoint && node.kind === kind) &&
    isUnless(vendor, () => node.vendorId === vendor) &&
    isUnless(device, () => node.deviceId === device) &&
    isUnless(model, () => node.name.toLowerCase().includes(`${model}`.toLowerCase())) &&
    isUnless(slot, () => node.slot?.name.toLowerCase() === `${slot}`.toLowerCase()) &&
    isUnless(name, () => deviceNames(node).includes(normalizeAddress(`${name}`) ?? `${name}`.toLowerCase())) &&
    isUnless(rdma, () => (rdmaName(node.part) !== undefined) === rdma)
  );
}

export function selectEndpoints(machine: Machine, selector: Selector): MachineNode[] {
  return machine.treeOrder.filter((node) => node.isEndpoint && isSelected(node, selector));
}

/** "kind gpu, id 10de:2330". */
export function describeSelector(selector: Selector): string {
  return Object.entries(selector)
    .map(([key, value]) => `${key} ${value}`)
    .join(", ");
}

export const ANY_NIC: Selector = { kind: "nic" };
