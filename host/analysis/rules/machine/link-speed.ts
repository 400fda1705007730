import { CoreRule } from "../../../core/inspect.js";
import { formatSpeed } from "../../../model/link-speed.js";
import { linkSubject } from "../../../wording/devices.js";
import { BOTH_ENDS } from "../../../wording/words.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

export const linkSpeedRule = defineRule({
  name: "link-speed",
  scope: "machine",
  change: "link-speed",
  text: {
    finds: "A PCIe link at a lower speed than both of its ends can do.",
    severity: "error; warning on a drive or a fabric's management link",
    needs: BOTH_ENDS,
    spares: "An idle accelerator, which lowers its speed to save power: it is listed as not checked.",
    cost: "Each generation lost halves the link's bandwidth.",
    remedy: "Check that the firmware does not cap the slot's speed, then reseat the card, riser or cable.",
  },
  run: inCore(
    CoreRule.LinkSpeed,
    ({ node, have, want }) =>
      `${linkSubject(node)} runs at ${formatSpeed(have)}, though both ends can do ${formatSpeed(want)}`,
    {
      fileUnder: (node) => node.cardDevice,
      values: ({ have, want }) => ({ expected: formatSpeed(want), seen: formatSpeed(have) }),
    },
  ),
});
