import { Case, CoreRule } from "../../../core/inspect.js";
import { NVIDIA } from "../../../model/vendors.js";
import { plural } from "../../../wording/words.js";
import { aboutOnly } from "../devices.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

export const nvlinkRule = defineRule({
  name: "nvlink",
  scope: "machine",
  isMoot: aboutOnly(NVIDIA),
  change: "fabric",
  text: {
    finds:
      "A GPU with fewer NVLinks up than others of its model; beside NVSwitches, any link that is down; SXM modules with none up.",
    severity:
      "error; warning for a card with none beside bridged pairs, or where every GPU of an unknown model, or of a guest, lacks the same links",
    needs: "NVLink counts (NVML, nvidia-smi topo -m, or hwloc built with NVML)",
    spares:
      "GPUs with no NVLink, unbridged cards, bridges that use only some links, the A800 and H800, and GPUs in MIG mode.",
    cost: "Every collective that includes this GPU runs at its pace.",
    remedy: "Reset the GPU and restart Fabric Manager; reseat the bridge or the module if the links stay down.",
  },
  run: inCore(
    CoreRule.Nvlink,
    ({ have, want }, who, { variant }) =>
      variant === Case.LikeSiblings
        ? `${who}: ${want < 0 ? `${have} NVLinks up, ${have > 0 ? "which no whole product has" : "unless MIG has turned them off"}` : `${have} of ${want} NVLinks up`}, on every GPU alike; look at the NVSwitches and Fabric Manager`
        : `${who}: ${plural(have, "NVLink")} up, where siblings have ${want}${variant === Case.Doubtful ? "; it may have no bridge" : ""}`,
    { values: ({ have, want }) => ({ expected: want < 0 ? "all links up" : plural(want, "link"), seen: `${have}` }) },
  ),
});
