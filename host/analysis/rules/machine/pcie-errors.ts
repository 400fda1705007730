import { mentionWithLoad, plural } from "../../../wording/words.js";
import { defineRule } from "../rule.js";

export const pcieErrorsRule = defineRule({
  name: "pcie-errors",
  scope: "machine",
  text: {
    finds: "Uncorrected PCIe errors since boot; with a baseline from the same boot, any error count that rises.",
    severity: "error if fatal or rising; else warning",
    needs: "AER counters (sysfs, where the firmware leaves AER to the kernel)",
    spares: "A steady count of corrected errors.",
    cost: "A marginal link slows transfers, and may drop the device.",
    remedy: "Reseat the card, riser or cable, and watch whether the count rises.",
  },
  run({ machine }, out) {
    for (const node of machine.treeOrder.filter((one) => one.matters && one.isPresent && !one.isRoot)) {
      const { fatal, nonFatal } = node.part.errors ?? {};
      const count = fatal || nonFatal;
      if (count) {
        const say = `${mentionWithLoad(node)} has logged ${plural(count, `uncorrected ${fatal ? "fatal" : "non-fatal"} PCIe error`)} since boot`;
        out.fault({ severity: fatal ? "error" : "warning", nodes: [node], evidence: [count], say });
      } else if ((fatal ?? nonFatal) === 0) out.fine();
      else if (node.isAccelerator || node.kind === "nic") out.unchecked(node);
    }
  },
});
