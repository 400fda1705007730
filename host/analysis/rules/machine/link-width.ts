import { Case, CoreRule } from "../../../core/inspect.js";
import { slowPortGigabits } from "../../../model/ports.js";
import { linkSubject, mention } from "../../../wording/devices.js";
import { formatLink } from "../../../wording/units.js";
import { BOTH_ENDS } from "../../../wording/words.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

const withBothEnds = inCore(
  CoreRule.LinkWidth,
  ({ node, have, want }, _, { variant }) => {
    const { speed = null, capableSpeed = null } = node.link ?? {};
    const isSlowToo = speed !== null && speed < (capableSpeed ?? 0);
    const [now, most] = [formatLink(isSlowToo ? speed : null, have), formatLink(isSlowToo ? capableSpeed : null, want)];
    const doubt =
      variant === Case.Idle
        ? "; it is at idle speed, so retest under load"
        : variant === Case.Doubtful
          ? "; it may be wired so"
          : "";
    return `${linkSubject(node)} runs at ${now}, though both ends can do ${most}${doubt}`;
  },
  { fileUnder: (node) => node.cardDevice, values: ({ have, want }) => ({ expected: `x${want}`, seen: `x${have}` }) },
);

export const linkWidthRule = defineRule({
  name: "link-width",
  scope: "machine",
  change: "link-width",
  text: {
    finds: "A PCIe link with fewer lanes than both of its ends have.",
    severity: "error; warning on an idle GPU, a drive or a fabric's management link, or where the port is not known",
    needs: BOTH_ENDS,
    spares:
      "A card in a narrower slot, a link that carries all that a slow NIC can send, links inside a card or switch chip, virtual functions, integrated devices, and GPUs whose data rides C2C or NVLink to the CPU.",
    cost: "Copies over this link are slower in proportion to the lanes lost.",
    remedy: "Reseat the card, riser or cable. If the slot is wired with fewer lanes by design, waive this in a policy.",
  },
  run(subject, out) {
    withBothEnds(subject, out);
    // Without the port, as in a fragment of lspci, a narrow link may be a narrow slot.
    for (const node of subject.machine.wiringHidden ? [] : subject.machine.nodes) {
      const { width = 0, maxWidth = 0 } = (!node.parent && node.part.link) || {};
      if (width === 0 || width >= maxWidth || !(node.matters || node.classCode === null) || node.isLost) continue;
      if (slowPortGigabits(node.part, node.vendorId, node.deviceId)) continue;
      const say = `${mention(node)} runs at x${width}, and the card can do x${maxWidth}; the port is not known, so the slot may be narrower`;
      out.fault({
        severity: "warning",
        nodes: [node],
        expected: `x${maxWidth}`,
        seen: `x${width}`,
        evidence: [width],
        say,
      });
    }
  },
});
