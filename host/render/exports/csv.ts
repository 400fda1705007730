import type { Health } from "../../analysis/check/usable.js";
import { describe } from "../../analysis/describe.js";
import type { MatrixView } from "../../analysis/matrix.js";
import { bestSerial } from "../../analysis/places.js";
import type { Machine } from "../../core/machine.js";
import type { TreeNode } from "../../snapshot/generated/show.js";
import type { Value } from "../csv.js";
import { csv, csvFields } from "../csv.js";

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

type Pairs = Pick<MatrixView, "switches" | "pcie" | "link"> & { host: string; labels: string[]; addresses: string[] };

/** All that the rows need of one machine, with its text as fields. */
export function pairsOf({ host, devices, switches, pcie, link }: MatrixView): Pairs {
  const [labels, addresses] = (["label", "address"] as const).map((key) => devices.map((one) => csvFields([one[key]])));
  return { host: csvFields([host]), labels, addresses, switches, pcie, link };
}

function rowsFrom(a: number, { host, labels, addresses, switches, pcie, link }: Pairs): string {
  // `join` gives one flat string, where `+` gives a tree that each of thousands of rows would walk again.
  const [start, middle] = [[host, labels[a], ""].join(), ["", addresses[a], ""].join()];
  let [text, end] = ["", ""];
  let last: Value[] = [];
  for (let b = a + 1; b < labels.length; b++) {
    if (switches(a, b) !== last[0] || pcie(a, b) !== last[1] || link(a, b) !== last[2]) {
      last = [switches(a, b), pcie(a, b), link(a, b)];
      end = [",", csvFields(last), "\n"].join("");
    }
    text += start + labels[b] + middle + addresses[b] + end;
  }
  return text;
}

/** A row for each pair of devices, once. */
export function* pairsCsv(machines: Pairs[]): Generator<string> {
  yield csv([["host", "from", "to", "from_address", "to_address", "switches", "pcie", "link"]]);
  for (const pairs of machines) for (const a of pairs.labels.keys()) yield rowsFrom(a, pairs);
}
