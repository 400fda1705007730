// The square table that nvidia-smi and npu-smi both print. People respace it, so columns are counted, not measured.

import { enforceLimit } from "../../snapshot/limits.js";
import { excerpt, lineError } from "../text/paste.js";
import type { Span } from "../text/spans.js";
import { spanBetween } from "../text/spans.js";

export interface Dialect {
  /** A regular expression for an accelerator's label. */
  label: string;
  /** A cell as the tool spells it, or nothing if it is no link word. */
  word(cell: string): string | undefined;
}

export interface Row {
  line: number;
  text: string;
  label: string;
  /** One for each row. */
  cells: string[];
  /** What follows the cells, by heading in upper case. Empty unless every heading has a value. */
  affinity: Map<string, string>;
}

export interface Table {
  /** The number of the header's line. */
  header: number;
  rows: Row[];
  /** The lines below the table, and the number of the first. */
  below: { lines: string[]; first: number };
  notices: string[];
}

const HEADINGS = /CPU\s*Affinity|NUMA\s*Affinity|GPU\s*NUMA\s*ID/gi;
const NUMBER_LIST = /^\d{1,6}(-\d{1,6})?(,\d{1,6}(-\d{1,6})?)*$/;
/** Blank, or the rule of a Markdown table. */
const FILLER = /^[\s|:+=-]*$/;

const words = (line: string): string[] => line.match(/[^\s|]+/g) ?? [];

function isHeader(line: string, dialect: Dialect): boolean {
  if (isRow(line, dialect)) return false;
  const { label } = dialect;
  return new RegExp(`^[\\s|]*${label}[\\s|]*(?:${label}|NIC\\d|[a-z]\\w{1,20}_\\w|CPU\\s*Aff|$)`, "i").test(line);
}

function isRow(line: string, dialect: Dialect): boolean {
  const [, first, second] = /^[\s|]*([^\s|]+)[\s|]+([^\s|]+)/.exec(line) ?? [];
  return new RegExp(`^${dialect.label}$`, "i").test(first) && dialect.word(second) !== undefined;
}

export function hasTable(text: string, dialect: Dialect): boolean {
  const starts = text.match(new RegExp(`^[ \\t|]*${dialect.label}.*`, "gim")) ?? [];
  return starts.some((line) => isRow(line, dialect) || (isHeader(line, dialect) && words(line).length > 1));
}

export function findTable(lines: string[], dialect: Dialect): Span[] {
  const isLast = (line: string): boolean =>
    /^\s*NIC(\d|\s+Legend)/i.test(line) || dialect.word(words(line)[1] ?? "") !== undefined;
  return spanBetween(
    lines,
    (line) => hasTable(line, dialect),
    (line) => isLast(line) || hasTable(line, dialect),
  );
}

/** The table of `nvidia-smi topo -p2p` has the same header, and often comes in the same paste. */
function isPeerTable(lines: string[], header: number): boolean {
  return lines.slice(header + 1, header + 3).some((line) => /\s(OK|NS|CNS|GNS|TNS|DR)\b/.test(line));
}

function findHeader(lines: string[], dialect: Dialect): number {
  const isFirstOfTable = (line: string, at: number): boolean =>
    isHeader(line, dialect) && (words(line).length > 1 || isRow(lines[at + 1] ?? "", dialect));
  const all = lines.flatMap((line, at) => (isFirstOfTable(line, at) ? [at] : []));
  const [header, second] = all.filter((at) => !isPeerTable(lines, at));
  if (second !== undefined) throw lineError(second + 1, "a second matrix begins; save each in a file of its own");
  if (header !== undefined) return header;
  if (all.length > 0) throw lineError(all[0] + 1, "this is the peer-access table (-p2p), not the topology (-m)");
  const row = lines.findIndex((line) => isRow(line, dialect));
  throw lineError(row + 1, "the matrix has no header line above it; the top of the paste is cut off");
}

function isNumberList(text: string): boolean {
  const rises = (range: string): boolean => Number(range.split("-")[0]) <= Number(range.split("-").pop());
  return NUMBER_LIST.test(text) && text.split(",").every(rises);
}

/** Labels are matched against the header with its spaces left out, since pasting can glue them together. */
function takeRows(lines: string[], header: number): { line: number; words: string[] }[] {
  let expected = words(lines[header].split(HEADINGS)[0]).join("");
  const rows = [];
  let at = header + 1;
  for (; expected !== "" && at < lines.length; at++) {
    if (FILLER.test(lines[at])) continue;
    const found = words(lines[at]);
    if (!expected.toUpperCase().startsWith(found[0].toUpperCase())) {
      const cause = `expected the row of the next column in ${excerpt(expected)}, found ${excerpt(lines[at])}`;
      throw lineError(at + 1, `${cause}; rows are missing or lines are wrapped`);
    }
    expected = expected.slice(found[0].length);
    rows.push({ line: at + 1, words: found });
    enforceLimit("matrixCells", rows.length ** 2, "matrix cells");
  }
  if (expected !== "") {
    const last = rows.at(-1)?.line ?? header + 1;
    throw lineError(last, `the matrix is cut off: it has no rows for the columns ${excerpt(expected)}`);
  }
  return rows;
}

function checkSymmetry(rows: Row[]): void {
  for (const [a, row] of rows.entries()) {
    for (const [b, other] of rows.slice(0, a + 1).entries()) {
      const [cell, mirror] = [row.cells[b], other.cells[a]];
      if ((a === b) !== (cell === "X")) {
        throw lineError(row.line, `${row.label} has ${cell} under ${other.label}; X belongs on the diagonal`);
      }
      if (cell !== mirror && cell !== "NA" && mirror !== "NA") {
        throw lineError(row.line, `${row.label} to ${other.label} is ${cell}, but line ${other.line} says ${mirror}`);
      }
    }
  }
}

export function readTable(text: string, dialect: Dialect): Table {
  const lines = text.split("\n");
  const header = findHeader(lines, dialect);
  const headings = (lines[header].match(HEADINGS) ?? []).map((heading) => heading.replace(/\s/g, "").toUpperCase());
  const found = takeRows(lines, header);
  const end = found[found.length - 1].line;
  const below = lines.slice(end);
  const notices = new Set<string>();

  const rows = found.map(({ line, words: [label, ...rest] }, index): Row => {
    if (rest.length < found.length) {
      throw lineError(line, `the row of ${label} is cut off: it has ${rest.length} of ${found.length} cells`);
    }
    const cells = rest.slice(0, found.length).map((cell) => {
      const word = dialect.word(cell);
      if (word) return word;
      throw lineError(line, `${excerpt(cell)} in the row of ${label} is no link word; a cell is damaged or missing`);
    });
    const values = rest.slice(found.length);
    const odd = values.find((value) => !isNumberList(value) && !/^N\/?A$/i.test(value));
    if (odd) throw lineError(line, `${excerpt(odd)} after the cells of ${label} is not a list of CPUs or nodes`);

    const isAccelerator = isRow(lines[line - 1], dialect);
    const isLastAndShort = line === end && index > 0 && rest.length < found[index - 1].words.length - 1;
    if (isAccelerator && isLastAndShort && below.every((next) => FILLER.test(next))) {
      throw lineError(line, `the row of ${label} is cut off in its affinity columns`);
    }
    const isWhole = values.length === headings.length;
    if (!isWhole && values.some(isNumberList))
      notices.add("affinity is unknown where values and headings differ in number");
    return {
      line,
      text: lines[line - 1],
      label,
      cells,
      affinity: new Map(isWhole ? values.map((value, at) => [headings[at], value]) : []),
    };
  });

  const next = below.findIndex((line) => !FILLER.test(line));
  const [extraLabel, ...extraCells] = words(below[next] ?? "");
  if (extraCells.length >= rows.length && extraCells.slice(0, rows.length).every(dialect.word)) {
    throw lineError(end + next + 1, `the header has no column for ${excerpt(extraLabel)}`);
  }
  if (new Set(rows.map(({ label }) => label.toUpperCase())).size < rows.length) {
    throw lineError(header + 1, "the header repeats a label");
  }
  checkSymmetry(rows);
  return { header: header + 1, rows, below: { lines: below, first: end + 1 }, notices: [...notices] };
}

/** A column that holds a list of numbers, and not `N/A`. */
export function affinityOf(row: Row, heading: "CPUAFFINITY" | "NUMAAFFINITY" | "GPUNUMAID"): string | undefined {
  const value = row.affinity.get(heading);
  return value && NUMBER_LIST.test(value) ? value : undefined;
}
