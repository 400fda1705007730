import { acsOf, peerPorts } from "../devices.js";
import { defineRule } from "../rule.js";
import { expectingState } from "./expectation.js";

export const expectAcsRule = defineRule({
  name: "expect-acs",
  scope: "policy",
  text: {
    finds:
      "With a policy: ACS redirect on or off, against what it expects, at the ports above accelerators and RDMA NICs.",
    severity: "error",
    needs: "the ACS registers of the ports (collect as root)",
    cost: "With ACS on, peer traffic detours through the root complex; with it off, guests are not isolated.",
    remedy: "Set ACS in the firmware or with `setpci` at each boot, or correct the policy.",
  },
  run: expectingState("acs", "ACS", peerPorts, acsOf),
});
