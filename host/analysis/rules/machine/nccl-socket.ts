import { isUp } from "../../../model/ports.js";
import { plural } from "../../../wording/words.js";
import { rolePorts } from "../rdma-roles.js";
import { defineRule } from "../rule.js";

export const ncclSocketRule = defineRule({
  name: "nccl-socket",
  scope: "measured",
  text: {
    finds: "A job whose NCCL log shows that its GPUs sent their data through TCP sockets.",
    severity: "warning",
    spares: "A job on one host that chose sockets and never used them.",
    cost: "Collectives run at a fraction of what RDMA gives.",
    remedy: "Load the network's NCCL plugin, or give the job its RDMA devices; look at NCCL_IB_DISABLE and NCCL_NET.",
  },
  run({ machine }, out) {
    const active = rolePorts(machine).filter(isUp).length;
    for (const node of machine.devices) {
      const own = node.origins.flatMap(
        ({ reading, part }) => reading.facts.job?.transports.filter(({ local }) => local === part.id) ?? [],
      );
      if (own.some(({ network }) => network === "socket")) {
        out.fault({
          severity: "warning",
          nodes: [node],
          key: "socket",
          say: (who) =>
            `${who}: NCCL sent data through TCP sockets, and not by RDMA${active > 0 ? `, though ${plural(active, "RDMA port is", "RDMA ports are")} active` : ""}`,
        });
      } else if (own.length > 0) out.fine();
    }
  },
});
