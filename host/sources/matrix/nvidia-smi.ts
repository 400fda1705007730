import type { Part } from "../../model/facts.js";
import { cellWord } from "../../model/link-words.js";
import { NVIDIA } from "../../model/vendors.js";
import type { SourceModule } from "../module.js";
import { textModule } from "../text/module.js";
import { tableFacts } from "./facts.js";
import { redactTable } from "./redact.js";
import { affinityOf, type Dialect, findTable, hasTable, type Row, readTable } from "./table.js";

const DIALECT: Dialect = {
  label: "GPU\\d+",
  word: (cell) => cellWord(cell, "nvidia"),
};

function numaNode(row: Row): number | undefined {
  const nodes = affinityOf(row, "NUMAAFFINITY") ?? "";
  // A GPU whose memory is a NUMA node lists its CPU's node first, then nodes of GPU memory.
  // Any other list is every node of a machine that does not know.
  const first = (affinityOf(row, "GPUNUMAID") ? /^\d+(?=,|$)/ : /^\d+$/).exec(nodes);
  return first ? Number(first[0]) : undefined;
}

function gpuPart(row: Row): Part | undefined {
  const digits = /^GPU(\d+)$/i.exec(row.label)?.[1];
  if (!digits) return undefined;
  const label = `GPU${digits}`;
  const memoryNode = affinityOf(row, "GPUNUMAID");
  return {
    id: label,
    type: "device",
    kind: "gpu",
    label,
    vendor: NVIDIA.id,
    indices: { nvml: Number(digits) },
    cpus: affinityOf(row, "CPUAFFINITY"),
    numa: numaNode(row),
    attributes: memoryNode ? [{ name: "GPU NUMA ID", value: memoryNode, state: true }] : undefined,
  };
}

export const nvidiaSmi: SourceModule = textModule({
  kind: "nvidia-smi",
  title: "nvidia-smi topo -m",
  rank: "imported",
  traits: { vendor: NVIDIA, listsAll: true },
  recognise: (text) => hasTable(text, DIALECT),
  find: (lines) => findTable(lines, DIALECT),
  read: (text, cite) => tableFacts(readTable(text, DIALECT), "nvidia", gpuPart, cite),
  redact: (text, redactor) => redactTable(text, readTable(text, DIALECT), redactor),
});
