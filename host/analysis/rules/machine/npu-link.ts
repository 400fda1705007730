import { readConnections } from "../../../core/connection.js";
import { CoreRule } from "../../../core/inspect.js";
import { HUAWEI } from "../../../model/vendors.js";
import { brief } from "../../../wording/devices.js";
import { listOf, plural } from "../../../wording/words.js";
import { aboutOnly } from "../devices.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

export const npuLinkRule = defineRule({
  name: "npu-link",
  scope: "machine",
  isMoot: aboutOnly(HUAWEI),
  change: "fabric",
  text: {
    finds: "An NPU with fewer or lesser fabric links than others of its model.",
    severity: "error; warning in a paste, or among pairs of chips",
    needs: "the link of every pair of NPUs (ACL with all devices visible, or npu-smi info -t topo)",
    spares: "PCIe cards, which have no HCCS, and boards that are joined to each other by PCIe alone.",
    cost: "Collectives that include this NPU fall back to a slower link.",
    remedy: "Read `npu-smi info -t hccs`, then reseat the module or call the vendor.",
  },
  run: inCore(CoreRule.NpuLink, ({ node, have, want }, who) => {
    const words = readConnections(node.machine).flatMap(({ a, b, link }) =>
      a === node || b === node ? `${link ?? "unknown"} to ${brief(a === node ? b : a)}` : [],
    );
    const what =
      have < want
        ? `fabric links to ${plural(have, "NPU")}, where siblings have ${want}`
        : "fabric links of a lesser kind than siblings have";
    return `${who}: ${what} (${brief(node)} has ${listOf(words, 15)})`;
  }),
});
