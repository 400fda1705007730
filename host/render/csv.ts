import { csvFormatRows } from "d3-dsv";

export type Value = string | number | null | undefined;

/** A spreadsheet would run text that begins as a formula does; an apostrophe keeps it text. */
function cell(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  return value.replace(/\p{Cc}/gu, " ").replace(/^(?=\s*[=+@-])/, "'");
}

export const csv = (rows: Value[][]): string => `${csvFormatRows(rows.map((row) => row.map(cell)))}\n`;
