import type { NetworkReport } from "../snapshot/generated/network.js";
import { plural } from "./words.js";

export const CABLES_NOT_ROUTES =
  "these are the fewest switches that the cables allow; routing tables were not read, and may take a longer way";

/** As `NCCL_IB_HCA` takes it: `mlx5_0`, or `mlx4_0:2` for a port but the first. */
export const withNumber = (name: string | null | undefined, number: number): string =>
  name ? (number === 1 ? name : `${name}:${number}`) : `port ${number}`;

export function networkSummary({ fabrics, switches, hosts, groups }: NetworkReport): string {
  const tiers = Math.max(...fabrics.map((fabric) => fabric.tiers));
  const ports = switches.reduce((sum, { hostPorts }) => sum + hostPorts, 0);
  return [
    ...(fabrics.length > 1 ? [plural(fabrics.length, "fabric")] : []),
    `${plural(switches.length, "switch", "switches")} in ${plural(tiers, "tier")}`,
    plural(ports, "port"),
    `${plural(hosts.length, "named host")} in ${plural(groups.length, "group")}`,
  ].join(", ");
}
