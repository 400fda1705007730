// The sets of devices that several rules look at.
import type { Machine, MachineNode } from "../../core/machine.js";
import type { Vendor } from "../../model/vendors.js";
import { HUAWEI, VENDORS } from "../../model/vendors.js";
import { SOURCE_MODULES } from "../../sources/index.js";

/** Its vendor, if we can ask that vendor's library for a whole list. */
export function listedVendor({ kind, vendorId }: MachineNode): Vendor | undefined {
  const vendor = VENDORS.find((one) => one.kind === kind && one.id === (vendorId ?? HUAWEI.id));
  return SOURCE_MODULES.some(({ rank, traits }) => rank === "library" && traits?.listsAll && traits.vendor === vendor)
    ? vendor
    : undefined;
}

/** Its accelerators that answer. One whose maker is not known may be its too. */
export function acceleratorsOf({ devices }: Machine, { id, kind }: Vendor): MachineNode[] {
  return devices.filter((node) => node.isLive && node.kind === kind && (node.vendorId ?? id) === id);
}
