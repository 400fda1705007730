// `rocm-smi --showtopo`, as text or JSON, with what `--showbus` and `--showproductname` add.

import { normalizeAddress } from "../../model/address.js";
import type { Citation, Cite } from "../../model/citations.js";
import { AMD } from "../../model/vendors.js";
import { parseJson } from "../../snapshot/validate.js";
import { isEntry } from "../hicr/json.js";
import type { Redactor } from "../redaction/redactor.js";
import { textModule } from "../text/module.js";
import { findJson, jsonWithin } from "../text/paste.js";
import type { Span } from "../text/spans.js";
import { spansWhere } from "../text/spans.js";
import { AmdTopology, amdDialect, amdTables, tableSpans, wholeNumber } from "./topology.js";

const DIALECT = amdDialect("GPU\\d{1,4}");
const FIELD_LINE = /^\s*GPU\[(\d{1,4})\]\s*:\s*(\(Topology\) Numa Affinity|PCI Bus|Card series):\s*(\S.{0,80})/i;
const FAILURE = /^\s*ERROR: GPU\[\d+\]/;
const PAIR_KEY = /^\(Topology\) (.{1,30}) between DRM devices (\d{1,4}) and (\d{1,4})$/;
const isJson = (text: string): boolean => /"card\d+"\s*:\s*\{|"\(Topology\) /.test(text);

function addField(topology: AmdTopology, number: number, key: string, value: string, ...citation: Citation): void {
  const gpu = topology.gpu(number);
  const topic = /Numa Affinity/i.test(key)
    ? "numa"
    : /^PCI Bus$/i.test(key)
      ? "address"
      : /^Card series$/i.test(key) && "model";
  if (topic === "numa") gpu.numa = wholeNumber(value);
  else if (topic === "address") gpu.address = normalizeAddress(value);
  else if (topic) gpu.model = /^(?!N\/A$|0x)[\w ()[\]/.-]{1,80}$/.exec(value)?.[0];
  if (topic) topology.cite?.(`${number}`, [topic], ...citation);
}

function gather(text: string, cite?: Cite): AmdTopology {
  const topology = new AmdTopology(cite);
  if (isJson(text)) {
    for (const [name, entry] of Object.entries(parseJson(jsonWithin(text)) ?? {})) {
      const card = wholeNumber(name.replace(/^card/, ""));
      for (const [key, value] of Object.entries(isEntry(entry) ? entry : {})) {
        const [, about, a, b] = PAIR_KEY.exec(key) ?? [];
        if (typeof value === "object") continue;
        if (about) topology.tell(Number(a), Number(b), about, value, `${name}, ${key}`, `${value}`);
        else if (card !== undefined) addField(topology, card, key, `${value}`, `${name}, ${key}`, `${value}`);
      }
    }
    return topology;
  }
  const lines = text.split("\n");
  topology.readTables(lines, DIALECT, (label) => Number(label.slice("GPU".length)));
  for (const [at, line] of lines.entries()) {
    const [, number, key, value] = FIELD_LINE.exec(line) ?? [];
    if (key) addField(topology, Number(number), key, value.trim(), at + 1, line);
  }
  const failure = lines.findIndex((line) => FAILURE.test(line));
  if (failure >= 0) topology.notices.push(`line ${failure + 1}: rocm-smi could not read all of the topology`);
  return topology;
}

/** Written anew as its JSON, from what was read. */
function redact(text: string, redactor: Redactor): string {
  const { gpus, pairs } = gather(text);
  const cards = [...gpus].map(([id, { address, model, numa = -1 }]) => [
    `card${id}`,
    { "PCI Bus": address, "Card series": model && redactor.shapes(model), "(Topology) Numa Affinity": numa },
  ]);
  const system = [...pairs.values()].flatMap(({ from, to, type, hops, access }) =>
    Object.entries({ "Link type": type, Hops: hops, "Link accessibility": access }).map(([about, value]) => [
      `(Topology) ${about} between DRM devices ${from} and ${to}`,
      value,
    ]),
  );
  return `${JSON.stringify({ ...Object.fromEntries(cards), system: Object.fromEntries(system) }, null, 1)}\n`;
}

function find(lines: string[]): Span[] {
  if (lines.some(isJson)) return findJson(lines);
  return [...tableSpans(lines, DIALECT), ...spansWhere(lines, (line) => FIELD_LINE.test(line) || FAILURE.test(line))];
}

export const rocmSmi = textModule({
  kind: "rocm-smi",
  title: "rocm-smi --showtopo",
  savedAs: /rocm-smi/,
  rank: "imported",
  traits: { vendor: AMD, listsAll: true },
  recognise: (text) =>
    isJson(text) ||
    /^[ \t]*GPU\[\d+\][ \t]*:[ \t]*\(Topology\) Numa Affinity:[ \t]*\S/im.test(text) ||
    (/^[ \t|]*GPU\d+[ \t|]+(\d|XGMI|PCIE|True|False)/im.test(text) &&
      /two GPUs|\s(XGMI|PCIE)\s/i.test(text) &&
      amdTables(text.split("\n"), DIALECT).length > 0),
  find,
  read: (text, cite) => gather(text, cite).facts(),
  redact,
});
