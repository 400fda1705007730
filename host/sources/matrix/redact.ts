import type { Redactor } from "../redaction/redactor.js";
import { editLines } from "../text/spans.js";
import { LEGEND_LINE } from "./facts.js";
import type { Table } from "./table.js";

/** Keeps the table and the names of its NICs, and nothing that was pasted around them. */
export function redactTable(text: string, { header, below }: Table, redactor: Redactor): string {
  return editLines(text, (line, index) => {
    if (index + 1 >= header && index + 1 < below.first) return redactor.shapes(line);
    if (/NIC\s+Legend/i.test(line)) return "NIC Legend:";
    const [, label, name] = LEGEND_LINE.exec(line) ?? [];
    return label && `  ${label}: ${redactor.prose(name)}`;
  });
}
