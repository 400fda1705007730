import { redactConfig } from "../redaction/config-space.js";
import type { Redactor } from "../redaction/redactor.js";
import { redactProductField } from "../sysfs/vpd.js";
import { editLines } from "../text/spans.js";
import { HEX_ROW, READ, readBlocks } from "./blocks.js";
import { keepingFilter } from "./filter.js";

const PRODUCT_FIELD = /^(\s*\[(\w\w)\] [^:]*: ?)(.*)$/;

const indentOf = (line: string): number => line.search(/\S/);

/** Keeps each function's own lines, and nothing that was pasted around them. */
export function redactListing(text: string, redactor: Redactor): string {
  const blocks = new Map(readBlocks(text).map((block) => [block.line - 1, block]));
  let bytes = "";
  let titleIndent = Number.POSITIVE_INFINITY;
  const redacted = editLines(text, (line, index) => {
    const block = blocks.get(index);
    if (block) {
      [{ bytes }] = redactConfig([{ offset: 0, bytes: block.bytes }], redactor);
      titleIndent = indentOf(line);
      return redactor.shapes(line);
    }
    const offset = HEX_ROW.exec(line.trim())?.[1];
    if (offset) {
      const start = Number.parseInt(offset, 16) * 2;
      return bytes ? `${offset}:${bytes.slice(start, start + 32).replace(/../g, " $&")}` : undefined;
    }
    if (indentOf(line) <= titleIndent) titleIndent = Number.POSITIVE_INFINITY;
    const [, label, keyword, value] = PRODUCT_FIELD.exec(line) ?? [];
    if (label) return label + redactProductField(keyword.toUpperCase(), value, redactor);
    if (READ.test(line)) return redactor.shapes(line);
    return Number.isFinite(titleIndent) ? redactor.prose(line) : undefined;
  });
  return keepingFilter(text, redacted);
}
