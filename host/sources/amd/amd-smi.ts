// `amd-smi topology`, as text or in either layout of its JSON, and the GPUs of `amd-smi xgmi`.

import { normalizeAddress } from "../../model/address.js";
import type { Cite } from "../../model/citations.js";
import { AMD } from "../../model/vendors.js";
import { parseJson } from "../../snapshot/validate.js";
import { isEntry } from "../hicr/json.js";
import { textModule } from "../text/module.js";
import { findJson } from "../text/paste.js";
import { spansWhere } from "../text/spans.js";
import { AmdTopology, amdDialect, amdTables, tableSpans, wholeNumber } from "./topology.js";

const ADDRESS = "[\\da-f]{4}:[\\da-f]{2}:[01][\\da-f]\\.[0-7]";
const DIALECT = amdDialect(ADDRESS);
const XGMI_ROW = new RegExp(`^[ \\t]*GPU(\\d{1,4})[ \\t]+(${ADDRESS})[ \\t].{0,40}\\b(XGMI|N/A)`, "im");
const isJson = (text: string): boolean => /"(link_type|links)"\s*:/.test(text) && /"(bdf|gpu_\d+)"\s*:/.test(text);

function readJson(text: string, topology: AmdTopology): void {
  const nameOf = (entry: Record<string, unknown>): number | string | undefined => {
    const address = normalizeAddress(typeof entry.bdf === "string" ? entry.bdf : "");
    const name = (typeof entry.gpu === "number" ? wholeNumber(entry.gpu) : undefined) ?? address;
    if (name !== undefined) topology.gpu(name).address ??= address;
    return name;
  };
  const lines = text.split("\n");
  const [first, last] = findJson(lines)[0] ?? [0, lines.length];
  for (const entry of [parseJson(lines.slice(first, last + 1).join("\n"))].flat().filter(isEntry)) {
    const from = nameOf(entry);
    const tell = (to: number | string | undefined, key: string, value: unknown): void => {
      if (from !== undefined && to !== undefined && typeof value !== "object")
        topology.tell(from, to, key, value, `GPU ${from} to ${to}, ${key}`, `${value}`);
    };
    for (const link of [entry.links].flat().filter(isEntry))
      for (const [key, value] of Object.entries(link)) tell(nameOf(link), key, value);
    for (const [key, row] of Object.entries(entry))
      for (const [peer, value] of Object.entries(isEntry(row) ? row : {}))
        tell(wholeNumber(/^gpu_(\d+)$/.exec(peer)?.[1]), key, value);
  }
}

function gather(text: string, cite?: Cite): AmdTopology {
  const topology = new AmdTopology(cite);
  const lines = isJson(text) ? [] : text.split("\n");
  if (isJson(text)) readJson(text, topology);
  topology.readTables(lines, DIALECT, (label) => label.toLowerCase());
  for (const [at, line] of lines.entries()) {
    const [, number, address] = XGMI_ROW.exec(line.toLowerCase()) ?? [];
    if (!address) continue;
    topology.gpu(address).number = Number(number);
    cite?.(address, ["address", "indices"], at + 1, line);
  }
  return topology;
}

/** Written anew as its JSON, from what was read. */
function redact(text: string): string {
  const { gpus, pairs } = gather(text);
  const named = (id: string): object => ({ gpu: gpus.get(id)?.number, bdf: gpus.get(id)?.address ?? "N/A" });
  const linksOf = (id: string): object[] =>
    [...pairs.values()]
      .filter(({ from }) => from === id)
      .map(({ to, type, hops, access }) => ({ ...named(to), link_type: type, num_hops: hops, link_status: access }));
  return `${JSON.stringify(
    [...gpus.keys()].map((id) => ({ ...named(id), links: linksOf(id) })),
    null,
    1,
  )}\n`;
}

export const amdSmi = textModule({
  kind: "amd-smi",
  title: "amd-smi topology",
  savedAs: /amd-smi/,
  rank: "imported",
  traits: { vendor: AMD, listsAll: true },
  recognise: (text) =>
    isJson(text) ||
    XGMI_ROW.test(text) ||
    (/\.[0-7][ \t|]+(SELF|ENABLED|DISABLED|XGMI|PCIE|\d{1,3})[ \t|]/i.test(text) &&
      amdTables(text.split("\n"), DIALECT).length > 0),
  find: (lines) =>
    isJson(lines.join("\n"))
      ? findJson(lines)
      : [...tableSpans(lines, DIALECT), ...spansWhere(lines, (line) => XGMI_ROW.test(line))],
  read: (text, cite) => gather(text, cite).facts(),
  redact,
});
