import type { MachineNode } from "../core/machine.js";
import { compareAddresses } from "../model/address.js";
import type { Vendor } from "../model/vendors.js";
import { numberedBy, VENDORS, vendorNumber } from "../model/vendors.js";

const PREFIXES = { gpu: "GPU", npu: "NPU", accelerator: "ACC", nic: "NIC", storage: "DISK", other: "DEV" };

function vendorLabel({ part }: MachineNode): string | undefined {
  const vendor = numberedBy(part);
  return part.label ?? (vendor && `${PREFIXES[vendor.kind]}${vendorNumber(part)}`);
}

const precedence = ({ part }: MachineNode): number => (part.label ? -1 : VENDORS.indexOf(numberedBy(part) as Vendor));

/** A short name for each endpoint: the vendor's own where there is one, else the next free in order of address. */
export function assignLabels(endpoints: MachineNode[]): Map<MachineNode, string> {
  const labels = new Map<MachineNode, string>();
  const taken = new Set<string>();
  const unnamed: MachineNode[] = [];
  for (const node of endpoints.toSorted((a, b) => precedence(a) - precedence(b))) {
    const label = vendorLabel(node);
    if (label === undefined || taken.has(label)) unnamed.push(node);
    else {
      labels.set(node, label);
      taken.add(label);
    }
  }
  // Virtual functions come last, so that making some does not rename the real devices.
  unnamed.sort((a, b) => +a.isVirtualFunction - +b.isVirtualFunction || compareAddresses(a.part, b.part));
  const next = new Map<string, number>();
  for (const node of unnamed) {
    const prefix = node.isFabricSwitch ? "NVS" : PREFIXES[node.kind];
    let number = next.get(prefix) ?? 0;
    while (taken.has(prefix + number)) number++;
    labels.set(node, prefix + number);
    next.set(prefix, number + 1);
  }
  return labels;
}
