import type { Part } from "../../model/facts.js";
import { cellWord } from "../../model/link-words.js";
import { HUAWEI } from "../../model/vendors.js";
import type { SourceModule } from "../module.js";
import { textModule } from "../text/module.js";
import { tableFacts } from "./facts.js";
import { redactTable } from "./redact.js";
import { affinityOf, type Dialect, findTable, hasTable, type Row, readTable } from "./table.js";

const DIALECT: Dialect = {
  label: "(?:NPU|Phy-ID)\\d+",
  word: (cell) => cellWord(cell, "ascend"),
};

function npuPart(row: Row): Part | undefined {
  const [, npu, digits] = /^(?:(NPU)|Phy-ID)(\d+)$/i.exec(row.label) ?? [];
  if (!digits) return undefined;
  const label = `${npu ? "NPU" : "Phy-ID"}${digits}`;
  return {
    id: label,
    type: "device",
    kind: "npu",
    label,
    vendor: HUAWEI.id,
    indices: { aclPhysical: Number(digits) },
    cpus: affinityOf(row, "CPUAFFINITY"),
  };
}

export const npuSmi: SourceModule = textModule({
  kind: "npu-smi",
  title: "npu-smi info -t topo",
  rank: "imported",
  traits: { vendor: HUAWEI, listsAll: true },
  recognise: (text) => hasTable(text, DIALECT),
  find: (lines) => findTable(lines, DIALECT),
  read: (text, cite) => tableFacts(readTable(text, DIALECT), "ascend", npuPart, cite),
  redact: (text, redactor) => redactTable(text, readTable(text, DIALECT), redactor),
});
