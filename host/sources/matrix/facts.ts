import type { Cite } from "../../model/citations.js";
import type { Facts, PairFact, Part } from "../../model/facts.js";
import { lineError } from "../text/paste.js";
import type { Row, Table } from "./table.js";

export const LEGEND_LINE = /^\s*(NIC\d+)\s*:\s*(\S+)\s*$/i;

/** `NIC0: mlx5_0` lines, by label. */
function readNicLegend({ rows, below }: Table): Map<string, string> {
  const start = below.lines.findIndex((line) => /NIC\s+Legend/i.test(line));
  const names = new Map<string, string>();
  if (start < 0) return names;
  let last = start;
  for (const [at, line] of below.lines.entries()) {
    const match = at > start && LEGEND_LINE.exec(line);
    if (!match) continue;
    names.set(match[1].toUpperCase(), match[2]);
    last = at;
  }
  const lacking = rows.find(({ label }) => /^NIC\d+$/i.test(label) && !names.has(label.toUpperCase()));
  if (lacking) throw lineError(below.first + last, `the NIC legend is cut off before ${lacking.label}`);
  return names;
}

/** A row that is not an accelerator's is a NIC's: `NIC3` with a legend, or in older releases its RDMA name. */
function nicPart({ label }: Row, legend: Map<string, string>): Part {
  const isNumbered = /^NIC\d+$/i.test(label);
  const id = isNumbered ? label.toUpperCase() : label;
  const name = isNumbered ? legend.get(id) : label;
  return { id, type: "device", kind: "nic", label: id, interfaces: name ? [{ type: "rdma", name }] : undefined };
}

export function tableFacts(
  table: Table,
  dialect: PairFact["dialect"],
  accelerator: (row: Row) => Part | undefined,
  cite?: Cite,
): Facts {
  const { rows, notices } = table;
  const legend = readNicLegend(table);
  const parts = rows.map((row) => accelerator(row) ?? nicPart(row, legend));
  for (const [at, { id, interfaces = [] }] of parts.entries()) {
    const { line, text } = rows[at];
    cite?.(id, ["model", "ids", "indices", "links", "numa", "cpus", "GPU NUMA ID", id], line, text);
    const named = table.below.lines.findIndex((other) => LEGEND_LINE.exec(other)?.[1].toUpperCase() === id);
    if (named >= 0) cite?.(id, [interfaces[0]?.name], table.below.first + named, table.below.lines[named]);
  }
  const pairs = rows.flatMap((row, a) =>
    rows.slice(0, a).map((other, b): PairFact => {
      const word = row.cells[b] === "NA" ? other.cells[a] : row.cells[b];
      return { from: parts[b].id, to: parts[a].id, dialect, word };
    }),
  );
  return { parts, pairs, lists: "some", notices };
}
