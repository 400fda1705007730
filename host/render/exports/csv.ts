import type { Health } from "../../analysis/check/usable.js";
import { describe } from "../../analysis/describe.js";
import { bestSerial } from "../../analysis/places.js";
import type { Machine } from "../../core/machine.js";
import type { MatrixReport } from "../../snapshot/generated/matrix.js";
import type { TreeNode } from "../../snapshot/generated/show.js";
import type { Value } from "../csv.js";
import { csv } from "../csv.js";

const COLUMNS: Record<string, (node: TreeNode) => Value> = {
  label: (node) => node.label,
  kind: (node) => node.kind,
  name: (node) => node.name,
  address: (node) => node.address,
  slot: (node) => node.slot,
  numa: (node) => node.numa,
  cpus: (node) => node.cpus,
  link_gigatransfers: (node) => node.link?.gigatransfers,
  link_width: (node) => node.link?.width,
  link_megabytes: (node) => node.link?.bandwidth,
  vendor_id: (node) => node.vendorId && `0x${node.vendorId}`,
  device_id: (node) => node.deviceId && `0x${node.deviceId}`,
  driver: (node) => node.driver,
  interfaces: (node) => node.interfaces.map(({ name }) => name).join(" "),
  uuid: (node) => node.serials.uuid,
  serial: ({ serials }) => bestSerial({ ...serials, uuid: undefined }),
};

/** A row for each device of each machine. */
export function devicesCsv(machines: Iterable<[Machine, Health]>, all = false): string {
  const rows: Value[][] = [["host", ...Object.keys(COLUMNS), "unusable"]];
  for (const [machine, health] of machines) {
    const { host, nodes } = describe(machine);
    for (const node of nodes) {
      if (node.role === "endpoint" && (all || node.matters))
        rows.push([
          host,
          ...Object.values(COLUMNS).map((read) => read(node)),
          node.matters ? health.whyUnusable(machine.nodes[node.id]) : null,
        ]);
    }
  }
  return csv(rows);
}

/** A row for each pair of devices, once. */
export function pairsCsv(reports: Iterable<MatrixReport>): string {
  const rows: Value[][] = [["host", "from", "to", "from_address", "to_address", "switches", "pcie", "link"]];
  for (const { host, devices, switches, pcie, link } of reports) {
    for (const [a, from] of devices.entries()) {
      for (let b = a + 1; b < devices.length; b++) {
        rows.push([
          host,
          from.label,
          devices[b].label,
          from.address,
          devices[b].address,
          switches[a][b],
          pcie[a][b],
          link[a][b],
        ]);
      }
    }
  }
  return csv(rows);
}
