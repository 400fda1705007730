import { CoreRule } from "../../../core/inspect.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

export const nearNicRule = defineRule({
  name: "near-nic",
  scope: "machine",
  change: null,
  text: {
    finds: "An accelerator with no RDMA NIC as near as most others of its model have.",
    severity: "warning",
    needs: "the path from each accelerator to the NICs",
    spares: "Machines where at most half of the accelerators have a near NIC.",
    cost: "Its network traffic crosses the root complex and shares another accelerator's NIC.",
    remedy: "Look for a missing or misplaced NIC in the slots beside it.",
  },
  run: inCore(
    CoreRule.NearNic,
    ({ have, want }, who) => `${who}: no RDMA NIC nearby, though ${have} of the ${want} of this model have one`,
  ),
});
