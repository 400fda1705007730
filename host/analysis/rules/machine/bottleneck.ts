import { CoreRule } from "../../../core/inspect.js";
import { linkSubject } from "../../../wording/devices.js";
import { formatBandwidth } from "../../../wording/units.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

export const bottleneckRule = defineRule({
  name: "bottleneck",
  scope: "machine",
  change: null,
  text: {
    finds: "A healthy link that carries less than one accelerator or NIC below it can send.",
    severity: "warning",
    needs: "the speed and width of every link above the device",
    spares:
      "An uplink that several devices share, if it is as fast as each; guests; GPUs whose data rides C2C or NVLink to the CPU.",
    cost: "Copies to and from host memory are held to the slower link.",
    remedy: "Move the card or the switch to a faster slot, or undo the slot's bifurcation.",
  },
  run: inCore(
    CoreRule.Bottleneck,
    (first, who) =>
      `${linkSubject(first.other)} carries ${formatBandwidth(first.have)}, less than the ${formatBandwidth(first.want)} of ${who} below it`,
    { values: ({ have, want }) => ({ expected: formatBandwidth(want), seen: formatBandwidth(have) }) },
  ),
});
