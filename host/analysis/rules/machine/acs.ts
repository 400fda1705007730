import { Case, CoreRule } from "../../../core/inspect.js";
import { hex } from "../../../model/address.js";
import { located } from "../../../wording/devices.js";
import { listOf, plural } from "../../../wording/words.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

const VALUES = { expected: "off", seen: "redirecting" };

const onPaths = inCore(
  CoreRule.Acs,
  (_first, _who, { subjects, variant }) => {
    const ports = subjects.map(({ node, have }) => {
      const devices = node.subtree.filter((below) => below.isEndpoint && below.matters).map(located);
      return `${node.address} (control 0x${hex(have, 4)}) above ${listOf(devices, 2)}`;
    });
    return variant === Case.Doubtful
      ? `ACS redirects at ${plural(ports.length, "root port")}: ${listOf(ports, 6)}. That is usual, but if peer traffic hangs, turn it off first`
      : `ACS redirects peer traffic at ${plural(ports.length, "switch port")}: ${listOf(ports, 6)}`;
  },
  { values: () => VALUES },
);

export const acsRule = defineRule({
  name: "acs",
  scope: "machine",
  change: "acs",
  hasOneCause: true,
  text: {
    finds: "ACS redirect on a switch port that accelerators and RDMA NICs would cross to reach each other.",
    severity: "warning; information on the root ports between accelerators that have no fabric",
    needs: "the ACS registers of the switch ports (collect as root)",
    spares:
      "Guests, hosts that pass devices through, Grace with ConnectX-8, and ports between GPUs that have a fabric.",
    cost: "Peer-to-peer and GPUDirect traffic detours through the root complex, which slows it or hangs it.",
    remedy: "Turn ACS off in the firmware, or at each boot with `setpci -s ADDRESS ECAP_ACS+0x6.w=0000`.",
  },
  run(subject, out) {
    onPaths(subject, out);
    // A fragment of lspci tells that a port redirects, but not what is below it.
    const ports = subject.machine.nodes.filter((node) => !node.parent && !node.matters && node.redirects);
    const where = ports.flatMap(({ address }) => address ?? []);
    const say = `ACS redirects peer traffic at ${plural(ports.length, "port")} whose place is not known${where.length > 0 ? ` (${listOf(where)})` : ", nor the address"}; it matters where accelerators or NICs are below`;
    if (ports.length > 0) out.fault({ severity: "warning", nodes: ports, say, ...VALUES });
  },
});
