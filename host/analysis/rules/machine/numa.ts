import { defineRule } from "../rule.js";

export const numaRule = defineRule({
  name: "numa",
  scope: "machine",
  text: {
    finds: "An accelerator or RDMA NIC with no NUMA node, where several nodes have CPUs.",
    severity: "warning",
    needs: "the machine's NUMA nodes and each device's (sysfs or hwloc)",
    spares: "Machines with one node of CPUs, however many have only memory.",
    cost: "Jobs cannot be bound to the CPUs and memory near the device.",
    remedy: "Update the firmware, or write the node to the device's `numa_node` file at boot.",
  },
  run({ machine }, out) {
    const { cpuNodes } = machine;
    for (const node of machine.devices.filter((one) => (one.isLive && one.isAccelerator) || one.isRdmaNic)) {
      if (cpuNodes === 1 || node.numa !== null) out.fine();
      else if (cpuNodes === null || !machine.listsEverything || !node.isPositioned) out.unchecked(node);
      else
        out.fault({
          severity: "warning",
          nodes: [node],
          key: "",
          say: (who) => `${who}: no NUMA node, though ${cpuNodes} nodes have CPUs`,
        });
    }
  },
});
