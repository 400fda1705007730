import type { Severity } from "../../../snapshot/generated/common.js";
import { mentionWithLoad } from "../../../wording/devices.js";
import { plural } from "../../../wording/words.js";
import { defineRule } from "../rule.js";

/** Corrected errors in smaller numbers are a healthy link's noise. */
const CORRECTED_RISE = 100;
const CORRECTED_MANY = 100_000;
const CORRECTED_STORM = 1_000_000;

export const pcieErrorsRule = defineRule({
  name: "pcie-errors",
  scope: "machine",
  text: {
    finds:
      "Uncorrected PCIe errors since boot, or 100,000 corrected ones; with a baseline from the same boot, any error count that rises.",
    severity: "error if fatal, a million, or uncorrected and rising; else warning",
    needs: "AER counters (sysfs, where the firmware leaves AER to the kernel)",
    spares: "A smaller, steady count of corrected errors.",
    cost: "A marginal link slows transfers, and may drop the device.",
    remedy: "Reseat the card, riser or cable, and watch whether the count rises.",
  },
  run({ machine, earlier }, out) {
    for (const node of machine.treeOrder.filter((one) => one.matters && one.isPresent && !one.isRoot)) {
      const { fatal, nonFatal, correctable = 0 } = node.part.errors ?? {};
      const before = earlier(node)?.part.errors;
      const rise = (kind: "correctable" | "nonFatal" | "fatal"): number =>
        Math.max((node.part.errors?.[kind] ?? 0) - (before?.[kind] ?? Infinity), 0);
      const found: [count: number | undefined, what: string, severity: Severity, isRise?: boolean][] = [
        [rise("fatal") + rise("nonFatal"), "more uncorrected", "error", true],
        [fatal, "uncorrected fatal", "error"],
        [correctable >= CORRECTED_STORM ? correctable : 0, "corrected", "error"],
        [rise("correctable") >= CORRECTED_RISE ? rise("correctable") : 0, "more corrected", "warning", true],
        [nonFatal, "uncorrected non-fatal", "warning"],
        [correctable >= CORRECTED_MANY ? correctable : 0, "corrected", "warning"],
      ];
      const [count, what, severity, isRise] = found.find(([amount]) => amount) ?? [];
      if (count && severity) {
        const seen = plural(count, `${what} PCIe error`);
        const say = `${mentionWithLoad(node)} has logged ${seen} since ${isRise ? "the baseline, in the same boot" : "boot"}`;
        out.fault({
          severity,
          nodes: [node],
          evidence: isRise ? null : [count],
          expected: "none",
          seen,
          alike: what,
          say,
        });
      } else if ((fatal ?? nonFatal) === 0) out.fine();
      else if (node.isAccelerator || node.kind === "nic") out.unchecked(node);
    }
  },
});
