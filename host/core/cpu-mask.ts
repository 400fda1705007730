import { Range } from "../../assembly/layout.js";
import { Table } from "./table.js";
import { beginJob, receiveTable, sendTable } from "./wasm.js";

/** A list such as `0-55,112-167`, from whichever of the two forms a source gave. */
export function cpuList({ cpus, cpuMask }: { cpus?: string; cpuMask?: string }): string | undefined {
  if (cpus !== undefined || cpuMask === undefined) return cpus;
  // hwloc leaves a zero word empty.
  const words = cpuMask.split(",").map((word) => Number.parseInt(word, 16) || 0);
  const ranges = receiveTable(beginJob().decodeCpuMask(sendTable(Table.fromColumn(words.reverse()))));
  return ranges
    .map((row) => [...new Set([ranges.get(Range.First, row), ranges.get(Range.Last, row)])].join("-"))
    .join(",");
}
