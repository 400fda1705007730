import type { MachineNode } from "../../../core/machine.js";
import { groupBy } from "../../../model/collections.js";
import { ASLEEP, notAnswering } from "../../../wording/words.js";
import { ancestorsOf } from "../../ancestors.js";
import { defineRule } from "../rule.js";

function topmostLost(node: MachineNode): MachineNode {
  return (ancestorsOf(node).findLast(({ isLost }) => isLost) ?? node).card;
}

export const deviceLostRule = defineRule({
  name: "device-lost",
  scope: "machine",
  change: "missing",
  text: {
    finds: "A device that is still listed but does not answer.",
    severity: "error",
    needs: "config space, or the vendor's library",
    spares: "A suspended device, and a GPU that a cgroup hides.",
    cost: "Jobs that are given this device fail.",
    remedy:
      "Reset a GPU that asks for it. Otherwise read the kernel log, check power and cooling, reseat the card and power-cycle the node.",
  },
  run({ machine }, out) {
    const all = machine.treeOrder.filter((node) => node.isLost && node.matters && !node.isDeclared);
    // A library cannot give the address of what it has lost, so each of these is there a second time.
    let twice = all.filter((node) => node.isAccelerator && node.address && !node.isSeenWith("vendor")).length;
    const lost = all.filter((node) => node.address || twice-- <= 0);
    for (const group of groupBy(lost, topmostLost).values()) {
      // A dead switch or card is told by itself and its devices, not by its ports and inner bridges.
      const told = group.filter((node) => node.isEndpoint || (node.isSwitch && node.cardDevice === node));
      out.fault({
        severity: "error",
        expected: "answering",
        seen: "not answering",
        nodes: told.length > 0 ? told : group,
        say: (who) => `${who}: still listed, but ${notAnswering(told[0])}`,
      });
    }
    for (const node of machine.devices.filter(({ isLive }) => isLive)) {
      if (node.part.config || node.isSeenWith("probes")) out.fine();
      else out.unchecked(node, node.isSuspended ? ASLEEP : undefined);
    }
  },
});
