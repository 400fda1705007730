import { CoreRule } from "../../../core/inspect.js";
import { hex } from "../../../model/address.js";
import { listOf, located, plural } from "../../../wording/words.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

export const acsRule = defineRule({
  name: "acs",
  scope: "machine",
  text: {
    finds: "ACS redirect on a switch port that accelerators and RDMA NICs would cross to reach each other.",
    severity: "warning",
    needs: "the ACS registers of the switch ports (collect as root)",
    spares:
      "Guests, hosts that pass devices through, Grace with ConnectX-8, root ports, and ports between GPUs that have a fabric.",
    cost: "Peer-to-peer and GPUDirect traffic detours through the root complex, which slows it or hangs it.",
    remedy: "Turn ACS off in the firmware, or at each boot with `setpci -s ADDRESS ECAP_ACS+0x6.w=0000`.",
  },
  run: inCore(CoreRule.Acs, (_first, _who, { subjects }) => {
    const ports = subjects.map(({ node, have }) => {
      const devices = node.subtree.filter((below) => below.isEndpoint && below.matters).map(located);
      return `${node.address} (control 0x${hex(have, 4)}) above ${listOf(devices, 2)}`;
    });
    return `ACS redirects peer traffic at ${plural(ports.length, "switch port")}: ${listOf(ports, 6)}`;
  }),
});
