import type { MachineNode } from "../../../core/machine.js";
import { NVIDIA } from "../../../model/vendors.js";
import { defineRule } from "../rule.js";

const [NVME, VGA] = [0x0108, 0x0300];
const subclass = ({ classCode }: MachineNode): number => (classCode ?? 0) >> 8;

/** A chipset's unused SATA controller does without one. */
const needsDriver = (node: MachineNode): boolean => node.isLive && (node.kind !== "storage" || subclass(node) === NVME);

/** A desktop's spare graphics and a NIC that nobody cabled are often left without one. */
const isForCompute = (node: MachineNode): boolean =>
  node.kind === "npu" || (node.kind === "gpu" && (subclass(node) !== VGA || node.vendorId === NVIDIA.id));

export const noDriverRule = defineRule({
  name: "no-driver",
  scope: "machine",
  text: {
    finds: "An accelerator, NIC, NVMe drive or NVSwitch with no driver bound.",
    severity: "error for a compute GPU, an NPU, or a device whose siblings have one; else warning",
    needs: "each device's driver (sysfs, or lspci -k)",
    spares: "Devices bound to `vfio-pci`, virtual functions, and a management controller's display.",
    cost: "Nothing can use the device.",
    remedy: "Load the driver, and read the kernel log for why its probe failed.",
  },
  run({ machine: { devices } }, out) {
    const driven = new Set(devices.flatMap(({ part, model }) => (part.driver ? model : [])));
    for (const node of devices.filter(needsDriver)) {
      if (node.part.driver || node.isSeenWith("vendor")) out.fine();
      else if (node.part.driver === undefined) out.unchecked(node);
      else {
        const severity = isForCompute(node) || driven.has(node.model) ? "error" : "warning";
        out.fault({
          severity,
          nodes: [node],
          key: node.model,
          expected: "a driver",
          seen: "no driver",
          say: (who) => `${who}: no driver is bound`,
        });
      }
    }
  },
});
