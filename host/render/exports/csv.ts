import { csvFormatRows } from "d3-dsv";
import type { MatrixReport } from "../../snapshot/generated/matrix.js";
import type { ShowReport, TreeNode } from "../../snapshot/generated/show.js";

type Value = string | number | null | undefined;

/** A spreadsheet would run text that begins as a formula does; an apostrophe keeps it text. */
function cell(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  return value.replace(/\p{Cc}/gu, " ").replace(/^(?=\s*[=+@-])/, "'");
}

const csv = (rows: Value[][]): string => `${csvFormatRows(rows.map((row) => row.map(cell)))}\n`;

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
  serial: ({ serials }) => serials.board ?? serials.chip ?? serials.guid ?? serials.pcie ?? serials.mac,
};

/** A row for each device of each machine. */
export function devicesCsv(reports: Iterable<ShowReport>, all = false): string {
  const rows: Value[][] = [["host", ...Object.keys(COLUMNS)]];
  for (const { host, nodes } of reports) {
    for (const node of nodes) {
      if (node.role === "endpoint" && (all || node.matters))
        rows.push([host, ...Object.values(COLUMNS).map((read) => read(node))]);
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
