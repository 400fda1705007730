// `nvidia-smi topo -p2p`: which GPUs can reach each other's memory, and why not.

import type { Cite } from "../../model/citations.js";
import { distinct } from "../../model/collections.js";
import type { Facts, PairFact, Part } from "../../model/facts.js";
import { NVIDIA } from "../../model/vendors.js";
import { isPeerTable } from "../matrix/dialects.js";
import { type Dialect, findTables, isReadable, pairsOf, type Table, tableText, wordsBetween } from "../matrix/table.js";
import { textModule } from "../text/module.js";

const DENIALS: Record<string, PairFact["peerDenial"]> = {
  GNS: "model",
  CNS: "chipset",
  TNS: "topology",
  DR: "setting",
};
const DIALECT: Dialect = {
  label: "GPU\\d{1,4}",
  self: "X",
  word: (cell) => /^(X|OK|[CGT]?NS|DR|U)$/.exec(cell.toUpperCase())?.[0],
  owns: isPeerTable,
};
const COMMAND = /-p2p +([rwnap])\b/;

interface Asked {
  table: Table;
  /** The table does not say which capability was asked about; only the command above it does. */
  capability?: string;
  first: number;
}

function tablesIn(lines: string[]): Asked[] {
  return findTables(lines, DIALECT)
    .filter(isReadable)
    .map((table) => {
      const [header] = table.span;
      const command = [header, header - 1, header - 2].find((at) => COMMAND.test(lines[at] ?? ""));
      return { table, capability: COMMAND.exec(lines[command ?? -1] ?? "")?.[1], first: command ?? header };
    });
}

function read(text: string, cite?: Cite): Facts {
  const parts = new Map<string, Part>();
  const answers = new Map<string, string[]>();
  const tables = tablesIn(text.split("\n"));
  for (const { table, capability = "r" } of tables) {
    for (const id of table.labels) {
      parts.set(id, { id, type: "device", kind: "gpu", vendor: NVIDIA.id, indices: { nvml: Number(id.slice(3)) } });
      const row = table.rows.get(id);
      if (row) cite?.(id, ["indices"], row.line, row.text);
    }
    for (const [a, b] of pairsOf(table)) {
      // That two GPUs lack NVLink or atomics says nothing of reads and writes.
      const words = wordsBetween(table, a, b).filter(
        (word) => word !== "U" && (word === "OK" || "rw".includes(capability)),
      );
      const key = `${table.labels[a]} ${table.labels[b]}`;
      answers.set(key, distinct([...(answers.get(key) ?? []), ...words]));
    }
  }
  const pairs = [...answers].flatMap(([key, words]): PairFact[] => {
    const [from, to] = key.split(" ");
    if (words.length === 0 || (words.length > 1 && words.includes("OK"))) return [];
    return [
      {
        from,
        to,
        dialect: "nvidia",
        peerAccess: words[0] === "OK",
        peerDenial: words.map((word) => DENIALS[word]).find(Boolean),
      },
    ];
  });
  const isAssumed = tables.some(({ capability }) => !capability) && pairs.some(({ peerAccess }) => !peerAccess);
  const notices = tables.flatMap(({ table }) => table.notices).slice(0, 8);
  if (isAssumed) notices.push("the peer-access table does not say what was asked, and is taken to be about reads");
  return { parts: [...parts.values()], pairs, lists: "some", notices };
}

export const nvidiaSmiPeers = textModule({
  kind: "nvidia-smi-p2p",
  title: "nvidia-smi topo -p2p",
  rank: "imported",
  traits: { vendor: NVIDIA },
  recognise: (text) =>
    /^[ \t|]*GPU\d+[ \t|X?]+(OK|[CGT]?NS|DR|U)\b/im.test(text) && tablesIn(text.split("\n")).length > 0,
  find: (lines) => tablesIn(lines).map(({ table, first }) => [first, table.span[1]]),
  read,
  redact: (text) =>
    tablesIn(text.split("\n"))
      .map(({ table, capability }) => `$ nvidia-smi topo -p2p ${capability ?? ""}\n${tableText(table)}`)
      .join("\n"),
});
