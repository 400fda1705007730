import { groupBy, groupsOf } from "../../../model/collections.js";
import { plural } from "../../../wording/words.js";
import { defineRule } from "../rule.js";
import { boardOf, firmwareOf, flashedCards, usualVersion } from "../versions.js";
export const mixedFirmwareRule = defineRule({
  name: "mixed-firmware",
  scope: "machine",
  text: {
    finds: "A GPU or RDMA NIC with other firmware than most like cards of its node.",
    severity: "warning",
    needs: "each card's firmware version (sysfs with the driver loaded, or NVML)",
    spares: "Other boards with the same chip, and the GPUs of a multi-GPU board.",
    cost: "Cards that should be equal differ in speed and in bugs; it is often an update that did not finish.",
    remedy: "Flash the odd cards, and reset them or reboot.",
  },
  run({ machine }, out) {
    const cards = flashedCards(machine).filter((node) => node.kind === "gpu" || node.isRdmaNic);
    for (const siblings of groupsOf(cards, boardOf).filter(({ length }) => length > 1)) {
      for (const node of siblings) if (!firmwareOf(node)) out.unchecked(node);
      const byVersion = groupBy(siblings.filter(firmwareOf), (node) => firmwareOf(node) as string);
      if (byVersion.size === 0) continue;
      const usual = usualVersion(new Map([...byVersion].map(([version, { length }]) => [version, length])));
      out.fine();
      for (const [seen, nodes] of byVersion) {
        const say = (who: string): string =>
          `${who}: firmware ${seen}, where ${plural(byVersion.get(usual)?.length ?? 0, "like card has", "like cards have")} ${usual}`;
        if (seen !== usual)
          out.fault({ severity: "warning", nodes, evidence: nodes.map(() => seen), expected: usual, seen, say });
      }
    }
  },
});
