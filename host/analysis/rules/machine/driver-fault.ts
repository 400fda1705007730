import type { Machine } from "../../../core/machine.js";
import { distinct } from "../../../model/collections.js";
import type { Vendor } from "../../../model/vendors.js";
import { mayBeDrivenBy } from "../../../model/vendors.js";
import type { Source } from "../../../snapshot/generated/snapshot.js";
import { failureCause } from "../../../snapshot/snapshot.js";
import { moduleOf } from "../../../sources/index.js";
import { listedVendor } from "../devices.js";
import { defineRule } from "../rule.js";

function hasDrivenDevices({ devices }: Machine, vendor: Vendor): boolean {
  return devices.some((node) => node.isAccelerator && node.vendorId === vendor.id && mayBeDrivenBy(vendor, node.part));
}

function isFaulty(source: Source, machine: Machine): boolean {
  if (source.status !== "failed") return source.status === "timeout";
  const cause = failureCause(source);
  if (cause !== "other") return cause === "died";
  const { rank, traits } = moduleOf(source) ?? {};
  return traits?.vendor ? hasDrivenDevices(machine, traits.vendor) : rank === "kernel";
}

export function sourceFaults(machine: Machine): string[] {
  return machine.snapshot.sources
    .filter((source) => isFaulty(source, machine))
    .map(
      ({ kind, status, reason }) =>
        `The source ${kind} ${status === "timeout" ? "hung" : "failed"}${reason ? `: ${reason}` : ""}`,
    );
}

export const driverFaultRule = defineRule({
  name: "driver-fault",
  scope: "live",
  text: {
    finds: "A source that hung or crashed, or a vendor's library that failed although its devices are there.",
    severity: "error",
    needs: "a live collection that can load the vendor's library",
    spares: "A library that is absent, or installed on a node that has none of its devices.",
    cost: "Jobs will meet the same hang or crash, and other rules lack this source's evidence.",
    remedy: "Read the kernel log, then reload the driver or reboot.",
  },
  run({ machine }, out) {
    for (const say of sourceFaults(machine)) out.fault({ severity: "error", nodes: [], say });
    if (machine.readings.some(({ rank }) => rank === "kernel" || rank === "library")) out.fine();
    for (const { kind, cause, reason } of machine.snapshot.sources)
      if (cause === "collector") out.unchecked(undefined, `${kind} could not be asked: ${reason}`);
    // A driver that nobody called has not been shown to answer.
    const asked = machine.snapshot.sources.flatMap((source) =>
      source.status === "absent" ? [] : (moduleOf(source) ?? []),
    );
    const vendors = distinct(machine.devices.flatMap((node) => listedVendor(node) ?? []));
    const isAsked = (vendor: Vendor): boolean =>
      asked.some(({ rank, traits }) => rank === "library" && traits?.vendor === vendor);
    if (vendors.some((vendor) => !isAsked(vendor) && hasDrivenDevices(machine, vendor))) out.unchecked(undefined);
  },
});
