// lspci's output as one block for each function: its first line, decoded lines, and bytes.

import { type Address, formatAddress, parseAddress } from "../../model/address.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { excerpt, lineError } from "../text/paste.js";
import type { Span } from "../text/spans.js";
import { wasFiltered } from "./filter.js";

export interface Block {
  line: number;
  address: Address;
  /** The first line after the address. */
  title: string;
  /** The decoded lines, without their indentation. */
  details: string;
  /** Config space from offset 0, in hexadecimal. */
  bytes: string;
  /** The last line that belongs to the block. */
  lastLine: number;
  /** Something follows the block: a blank line, or another function. */
  closed: boolean;
}

/** With `-PP` the addresses of the bridges above come first, and only the first has a domain. */
const TITLE =
  /^[ \t]*([0-9a-f]{4,8}:)?(?:[0-9a-f:.]{7}\/){0,64}([0-9a-f]{2}:[01][0-9a-f]\.[0-7])[ \t]+(\w[^:\n]{1,60}:(?:[ \t].*)?)$/im;
const STARTS_AS_TITLE = /^[ \t]{0,4}([0-9a-f]{4,8}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]([ \t/]|$)/i;
export const HEX_ROW = /^([0-9a-f]{2,3}):((?:\s+\S{1,2})*)$/i;
/** Most lines are neither a title nor a row, which this tells quickly. */
const NUMBERED = /^[0-9a-f]{2,8}:/i;
const LONGEST_UNREAD = 60;
const ROW_BYTES = 16;
/** The header, CardBus's header, PCI's config space and PCIe's. */
const DUMP_SIZES = [64, 128, 256, 4096];

export function hasBlocks(text: string): boolean {
  return TITLE.test(text);
}

/** The lines that the reader uses. They tell a block even in a paste that has lost its indentation. */
export const READ =
  /^\s*(Control|Status|Flags|Bus|Subsystem|Physical Slot|NUMA node|IOMMU group|Capabilities|LnkCap|LnkSta|ACSCtl|Kernel driver in use|Kernel modules):|^\s*(Slot #\d|!!! Unknown header)|\bDLActive[+-]/i;

/** A block reaches to the last of its lines that is read, and on through what is indented below that. */
export function findBlocks(lines: string[]): Span[] {
  const spans: Span[] = [];
  for (const [at, line] of lines.entries()) {
    const open = spans.at(-1);
    const isOwn =
      READ.test(line) || HEX_ROW.test(line.trim()) || (/^(\t| {4,})\S|^\t\t/.test(line) && open?.[1] === at - 1);
    if (TITLE.test(line) || STARTS_AS_TITLE.test(line) || wasFiltered(line)) spans.push([at, at]);
    else if (open && isOwn && at - open[1] < LONGEST_UNREAD) open[1] = at;
  }
  return spans;
}

function addRow(block: Block, [, offset, cells]: RegExpExecArray, line: number): void {
  const bytes = cells.replace(/\s/g, "").toLowerCase();
  if (!/^[0-9a-f]*$/.test(bytes) || bytes.length !== ROW_BYTES * 2) {
    throw lineError(line, `the row of bytes is cut off or damaged: ${excerpt(cells)}`);
  }
  if (Number.parseInt(offset, 16) * 2 !== block.bytes.length) {
    throw lineError(line, `expected the bytes at ${(block.bytes.length / 2).toString(16)}, found those at ${offset}`);
  }
  block.bytes += bytes;
}

export function readBlocks(text: string): Block[] {
  const blocks = new Map<string, Block>();
  let block: Block | undefined;
  const lines = text.split("\n");
  for (let index = 0; index < lines.length; index++) {
    const raw = lines[index];
    const line = raw.trim();
    const isNumbered = NUMBERED.test(line);
    const row = isNumbered && HEX_ROW.exec(line);
    const title = isNumbered && !row && TITLE.exec(line);
    if (title) {
      const address = parseAddress((title[1] ?? "") + title[2]) as Address;
      const id = formatAddress(address);
      const earlier = blocks.get(id);
      if (earlier) throw lineError(index + 1, `${id} is listed twice, first on line ${earlier.line}`);
      if (block) block.closed = true;
      block = { line: index + 1, address, title: title[3], details: "", bytes: "", lastLine: index + 1, closed: false };
      blocks.set(id, block);
      enforceLimit("functions", blocks.size, "functions");
    } else if (isNumbered && STARTS_AS_TITLE.test(raw)) {
      throw lineError(index + 1, `the function's line is cut off, or in lspci's -m or -P form: ${excerpt(line)}`);
    } else if (block && line === "") {
      // The text's own last line break is no blank line.
      block.closed ||= index < lines.length - 1;
    } else if (block) {
      if (row) addRow(block, row, index + 1);
      else block.details += `${line}\n`;
      if (row || !block.closed) block.lastLine = index + 1;
    }
  }
  for (const [id, { bytes, lastLine }] of blocks) {
    if (bytes !== "" && !DUMP_SIZES.includes(bytes.length / 2)) {
      throw lineError(lastLine, `the dump of ${id} is cut off after ${bytes.length / 2} bytes`);
    }
  }
  for (const block of blocks.values()) block.details = block.details.replace(/[^\S\n]{2,}|[^\S\n ]/g, " ");
  return [...blocks.values()];
}
