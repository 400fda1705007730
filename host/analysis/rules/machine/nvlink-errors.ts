import { NVIDIA } from "../../../model/vendors.js";
import { mention } from "../../../wording/devices.js";
import { aboutOnly, acceleratorsOf } from "../devices.js";
import { judgeLink } from "../link-errors.js";
import { defineRule } from "../rule.js";

const UNUSUAL = { damaged: 1_000_000, breaks: 1 };

export const nvlinkErrorsRule = defineRule({
  name: "nvlink-errors",
  scope: "machine",
  isMoot: aboutOnly(NVIDIA),
  text: {
    finds:
      "A GPU whose NVLinks have had to recover, or have counted a million damaged packets; with a baseline from the same boot, a new recovery, or over 120 damaged packets an hour.",
    severity: "error if rising; else warning",
    needs: "NVML's error counters for each NVLink",
    spares: "GPUs with no NVLink up, and a few replays and CRC errors.",
    cost: "A marginal link slows collectives, and may stop the job with Xid 74.",
    remedy:
      "Find the link with `nvidia-smi nvlink -e`, reset the GPU, and if the count rises again reseat the bridge, module or tray.",
  },
  run({ machine, earlier: sameBoot }, out) {
    for (const node of acceleratorsOf(machine, NVIDIA)) {
      const { nvlinks, nvlinkErrors: errors } = node.part;
      if (nvlinks?.active === 0 && !errors) continue;
      const earlier = sameBoot(node);
      const name = `the NVLinks of ${mention(node)}`;
      judgeLink({ node, name, errors, earlier, earlierErrors: earlier?.part.nvlinkErrors }, UNUSUAL, out);
    }
  },
});
