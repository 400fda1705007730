import { defineRule } from "../rule.js";

export const toolErrorRule = defineRule({
  name: "tool-error",
  scope: "machine",
  isMoot: () => true,
  text: {
    finds:
      "A device for which a tool's pasted output has an error or a warning: `ERR!`, a corrupted InfoROM, `ibpanic`.",
    severity: "warning",
    spares: "`N/A`, and a value that the device does not support.",
    cost: "The device or its driver is unwell, and often fails outright later.",
    remedy: "Read the kernel log, reset the device, and run the tool again.",
  },
  run({ machine }, out) {
    for (const node of machine.nodes) {
      const { complaint } = node.part;
      if (complaint && !node.isLost)
        out.fault({ severity: "warning", nodes: [node], key: complaint, say: (who) => `${who}: ${complaint}` });
    }
  },
});
