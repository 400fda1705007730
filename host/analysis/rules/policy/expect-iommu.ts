import { iommuOf, peersOf } from "../devices.js";
import { defineRule } from "../rule.js";
import { expectingState } from "./expectation.js";

export const expectIommuRule = defineRule({
  name: "expect-iommu",
  scope: "policy",
  text: {
    finds: "With a policy: an IOMMU that does or does not translate, against what it expects.",
    severity: "error",
    needs: "the IOMMU group's type (sysfs on Linux 5.11 or later)",
    cost: "With translation, peer copies over PCIe may fail or slow down; without it, devices are not isolated.",
    remedy: "Set `iommu=pt` or `iommu=nopt` on the kernel's command line, or correct the policy.",
  },
  run: expectingState("iommu", "IOMMU translation", peersOf, iommuOf),
});
