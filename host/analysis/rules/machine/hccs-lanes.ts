import { readConnections } from "../../../core/connection.js";
import { HUAWEI } from "../../../model/vendors.js";
import { acceleratorsOf } from "../devices.js";
import { aboutOnly, defineRule } from "../rule.js";

export const hccsLanesRule = defineRule({
  name: "hccs-lanes",
  scope: "machine",
  isMoot: aboutOnly(HUAWEI),
  change: "fabric",
  text: {
    finds: "Nothing: it is always listed as not checked where there is HCCS.",
    severity: "none",
    needs: "HCCS lane health, which ACL and DCMI do not give (read npu-smi info -t hccs)",
    cost: "An HCCS link that has lost lanes slows collectives.",
    remedy: "Read `npu-smi info -t hccs`.",
  },
  run({ machine }, out) {
    const joined = new Set(
      readConnections(machine).flatMap(({ a, b, fabric }) => (fabric?.startsWith("hccs") ? [a, b] : [])),
    );
    for (const node of acceleratorsOf(machine, HUAWEI)) if (joined.has(node)) out.unchecked(node);
  },
});
