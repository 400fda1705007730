import { CoreRule } from "../../../core/inspect.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

export const iommuRule = defineRule({
  name: "iommu",
  scope: "machine",
  text: {
    finds: "An IOMMU that translates the DMA of accelerators that have peers.",
    severity: "warning",
    needs: "the IOMMU group's type (sysfs on Linux 5.11 or later)",
    spares: "The same platforms as `acs`, GPUs whose data rides C2C, and a lone GPU beside integrated graphics.",
    cost: "Peer-to-peer copies over PCIe may fail or slow down.",
    remedy: "Boot with `iommu=pt` (`iommu.passthrough=1` on Arm).",
  },
  run: inCore(
    CoreRule.Iommu,
    ({ node }, who) => `${who}: the IOMMU translates DMA (group type ${node.part.iommuType})`,
    { values: () => ({ expected: "off, or pass-through", seen: "translating" }) },
  ),
});
