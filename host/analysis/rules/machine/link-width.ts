import { Case, CoreRule } from "../../../core/inspect.js";
import { BOTH_ENDS, formatLink, linkSubject } from "../../../wording/words.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

export const linkWidthRule = defineRule({
  name: "link-width",
  scope: "machine",
  text: {
    finds: "A PCIe link with fewer lanes than both of its ends have.",
    severity: "error; warning on an idle GPU, a drive or a fabric's management link",
    needs: BOTH_ENDS,
    spares:
      "A card in a narrower slot, links inside a card or switch chip, virtual functions, integrated devices, and GPUs whose data rides C2C or NVLink to the CPU.",
    cost: "Copies over this link are slower in proportion to the lanes lost.",
    remedy: "Reseat the card, riser or cable. If the slot is wired with fewer lanes by design, waive this in a policy.",
  },
  run: inCore(
    CoreRule.LinkWidth,
    ({ node, have, want }, _, { variant }) => {
      const { speed = null, capableSpeed = null } = node.link ?? {};
      const isSlowToo = speed !== null && speed < (capableSpeed ?? 0);
      const [now, most] = [
        formatLink(isSlowToo ? speed : null, have),
        formatLink(isSlowToo ? capableSpeed : null, want),
      ];
      const doubt =
        variant === Case.Idle
          ? "; it is at idle speed, so retest under load"
          : variant === Case.Doubtful
            ? "; it may be wired so"
            : "";
      return `${linkSubject(node)} runs at ${now}, though both ends can do ${most}${doubt}`;
    },
    (node) => node.cardDevice,
  ),
});
