import { isUp, rdmaPorts } from "../../../model/ports.js";
import { judgeLink } from "../link-errors.js";
import { portName } from "../rdma-roles.js";
import { defineRule } from "../rule.js";

/** A port goes down whenever its switch restarts. Its counters stop at 255 breaks and 65,535 errors. */
const UNUSUAL = { damaged: 10_000, breaks: 10 };

export const rdmaErrorsRule = defineRule({
  name: "rdma-errors",
  scope: "machine",
  text: {
    finds:
      "An RDMA port that has gone down or recovered 10 times, or has counted 10,000 symbol and receive errors; with a baseline from the same boot, a new break, or over 120 errors an hour.",
    severity: "error if rising; else warning",
    needs: "the counters of each RDMA port (sysfs, with the driver loaded)",
    spares:
      "A few breaks, as a switch's restart gives; ports that are down; the functions that manage NVSwitches, whose counters are not read.",
    cost: "A marginal cable slows collectives across nodes, and a break ends them.",
    remedy: "Clean or replace the cable and its transceivers; `mlxlink -m -c` shows the signal.",
  },
  run({ machine, earlier: sameBoot }, out) {
    for (const node of machine.devices.filter(({ isRdmaNic }) => isRdmaNic)) {
      const [ports, earlier] = [rdmaPorts(node.part), sameBoot(node)];
      if (ports.length === 0) out.unchecked(node);
      for (const { number, errors } of ports.filter((port) => isUp(port) !== false)) {
        const earlierErrors = earlier && rdmaPorts(earlier.part).find((port) => port.number === number)?.errors;
        const name = `RDMA ${portName({ node, number })}`;
        judgeLink({ node, name, errors, earlier, earlierErrors }, UNUSUAL, out);
      }
    }
  },
});
