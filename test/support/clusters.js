// Described servers, and the fabric that their NICs are cabled to.
import { fatTree } from "./fabrics.js";
import { railsOf } from "./machines/faults.js";
import { gpuServer } from "./machines/servers.js";
import { snapshotOf } from "./machines/sysfs.js";

/** Each server has GPU0 to GPU3 in slots 1 to 4, and beside them mlx5_0 to mlx5_3 in slots 5 to 8. */
export function cluster({ pods = 1, groups = 2, hosts = 4, build, ...tree } = {}) {
  const servers = Array.from({ length: pods * groups * hosts }, (_, at) =>
    gpuServer({
      host: `node${String(at + 1).padStart(2, "0")}`,
      seed: at + 1,
      model: "GX4",
      switches: 2,
      internals: 0,
      ...build,
    }),
  );
  const guidOf = (number, port) => BigInt(`0x${railsOf(servers[number - 1])[port].serial}`);
  const fabric = fatTree({ rate: "4xNDR", ...tree, pods, groups, hosts, guidOf });
  return { servers, fabric, snapshots: () => servers.map((server) => snapshotOf(server)) };
}
