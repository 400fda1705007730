// NVIDIA's nvbandwidth, as text or JSON.

import { normalizeAddress } from "../../model/address.js";
import type { Cite } from "../../model/citations.js";
import type { Facts, Measurement, Part } from "../../model/facts.js";
import { NVIDIA } from "../../model/vendors.js";
import { InputError } from "../../snapshot/errors.js";
import { parseJson } from "../../snapshot/validate.js";
import { textModule } from "../text/module.js";
import { jsonWithin } from "../text/paste.js";
import type { Span } from "../text/spans.js";
import { spansWhere } from "../text/spans.js";
import type { Grid } from "./grid.js";
import { citeRows, cudaGpus, figure, findGrids, gpuId, keepSpans, peerMeasurements, spansOf } from "./grid.js";

const DEVICE = /^\s*(?:Device )(\d{1,3}): *([^()]{1,80}?)(?: \(([\da-f]{1,8}:[\da-f]{2}:[\da-f]{2})\)(?::.*)?)?\s*$/i;
const RUNNING = /^\s*Running (\w+)\.\s*$/i;
/** One way, by the copy engine or by a kernel. */
const TITLE = /^\s*memcpy (?:CE|SM) (CPU|GPU)\(row\) (->|<-) GPU\(column\) bandwidth \(GB\/s\)\s*$/i;
/** The other tests with such a title run on all GPUs at once, or both ways. */
const ALONE = /^(host_to_device|device_to_host|device_to_device)_memcpy_((read|write)_)?(ce|sm)$/i;
const JSON_MARK = /"nvbandwidth"\s*:/;

interface Output {
  nvbandwidth?: {
    "GPU Device list"?: unknown;
    testcases?: { name?: unknown; bandwidth_description?: unknown; bandwidth_matrix?: unknown }[];
  };
}

/** The JSON, laid out as the text is, with only what is read. */
function fromJson(text: string): string[] {
  const { "GPU Device list": devices, testcases } = (parseJson(jsonWithin(text)) as Output)?.nvbandwidth ?? {};
  const list = <Item>(value: Item[] | unknown): Item[] => (Array.isArray(value) ? value : []);
  const tables = list<NonNullable<typeof testcases>[number] | null>(testcases).flatMap((test) => {
    const rows = list(test?.bandwidth_matrix).map((row) => list(row).map((cell) => figure(cell)?.toFixed(2) ?? "N/A"));
    const heading = [...(rows[0]?.keys() ?? [])].join(" ");
    return rows.length > 0
      ? [
          `Running ${test?.name}.`,
          `${test?.bandwidth_description}`,
          heading,
          ...rows.map((row, at) => `${at} ${row.join(" ")}`),
        ]
      : [];
  });
  return [...list(devices).map((device) => `Device ${device}`), ...tables];
}

const linesOf = (text: string): string[] => (JSON_MARK.test(text) ? fromJson(text) : text.split("\n"));

/** Each from the line that names its test. A table with no such line is taken only if it is between GPUs. */
function usefulGrids(lines: string[]): Grid[] {
  return findGrids(lines, TITLE).flatMap((grid) => {
    const at = lines[grid.at - 1]?.trim() === "" ? grid.at - 2 : grid.at - 1;
    const name = RUNNING.exec(lines[at] ?? "")?.[1];
    return (name ? ALONE.test(name) : !/CPU/i.test(grid.title)) ? { ...grid, at: name ? at : grid.at } : [];
  });
}

function read(text: string, cite?: Cite): Facts {
  const lines = linesOf(text);
  const citeLine = JSON_MARK.test(text)
    ? cite && ((...[id, topics, , raw]: Parameters<Cite>) => cite(id, topics, "the JSON", raw))
    : cite;
  const listed = new Map<number, Pick<Part, "model" | "address">>();
  for (const [at, line] of lines.entries()) {
    const [, number, model, address] = DEVICE.exec(line) ?? [];
    if (number === undefined) continue;
    listed.set(Number(number), { model, address: address && normalizeAddress(`${address}.0`) });
    citeLine?.(gpuId(Number(number)), ["address", "model", "indices"], at + 1, line);
  }
  const grids = usefulGrids(lines);
  const count = listed.size || Math.max(0, ...grids.map(({ rows }) => rows[0].cells.length));
  if (count === 0) throw new InputError("nvbandwidth's output has no GPU and no table that is whole");
  const measurements = grids.flatMap((grid): Measurement[] => {
    const [, rows, arrow] = TITLE.exec(grid.title) as RegExpExecArray;
    if (rows.toUpperCase() === "GPU") {
      citeRows(grid, lines, "Measured bandwidth", citeLine);
      // Between GPUs the arrow points from the one that does the copy: a read's data flows against it.
      return peerMeasurements(grid, arrow === "->");
    }
    return grid.rows.flatMap(({ cells }) =>
      cells.flatMap((gigabytes, column) =>
        gigabytes ? { [arrow === "->" ? "to" : "from"]: gpuId(column), gigabytes } : [],
      ),
    );
  });
  return { parts: cudaGpus(count, listed), lists: "some", filtered: true, measurements };
}

function spansIn(lines: string[]): Span[] {
  return [
    ...spansWhere(lines, (line) => DEVICE.test(line) || /^\s*nvbandwidth Version: [\w.]+\s*$/i.test(line)),
    ...spansOf(usefulGrids(lines)),
  ];
}

export const nvbandwidth = textModule({
  kind: "nvbandwidth",
  title: "nvbandwidth",
  rank: "imported",
  traits: { vendor: NVIDIA },
  recognise: (text) =>
    JSON_MARK.test(text) ||
    (/nvbandwidth Version:|GPU\(column\) bandwidth/i.test(text) && spansIn(text.split("\n")).length > 0),
  find: (lines) => (lines.some((line) => JSON_MARK.test(line)) ? [[0, lines.length - 1]] : spansIn(lines)),
  read,
  redact(text, redactor) {
    // A device's line may end with its host's name.
    const lines = [
      "nvbandwidth Version: redacted",
      ...linesOf(text).map((line) => (DEVICE.test(line) ? line.replace(/\):.*/, ")") : line)),
    ];
    return keepSpans(lines.join("\n"), spansIn(lines), redactor);
  },
});
