import type { Cells } from "../../analysis/matrix.js";
import { wordColour } from "./colours.js";
import { paint, printable, type Terminal } from "./terminal.js";

export type Cell = string | number | null;

/** Some rows and columns of a matrix, and what they hold. */
export class Grid {
  /** In the order met. */
  readonly values = new Set<Cell>();
  /** Of the longest text in each column. */
  private readonly widths: number[];
  private readonly texts = new Map<Cell, string>();

  constructor(
    private readonly cell: Cells<Cell>,
    private readonly rows: number[],
    private readonly columns: number[],
  ) {
    this.widths = columns.map(() => 0);
    let last: Cell | undefined;
    let width = 0;
    for (const row of rows) {
      for (let at = 0; at < columns.length; at++) {
        const value = cell(row, columns[at]);
        if (value !== last) width = this.textOf(value).length;
        if (width > this.widths[at]) this.widths[at] = width;
        last = value;
      }
    }
  }

  private textOf(value: Cell): string {
    if (!this.texts.has(value)) {
      this.values.add(value);
      this.texts.set(value, printable(String(value ?? "?")));
    }
    return this.texts.get(value) as string;
  }

  /** Columns that do not fit go on in another block below. Each block is one piece. */
  *lines(terminal: Terminal, title: string, heading: (at: number) => string): Generator<string> {
    const [rowNames, names] = [this.rows, this.columns].map((own) => own.map((at) => printable(heading(at))));
    const lead = rowNames.reduce((most, name) => Math.max(most, name.length), 0);
    const leads = rowNames.map((name) => `\n${name.padEnd(lead)}`);
    const widths = names.map((name, at) => Math.max(this.widths[at], name.length) + 1);
    yield paint(terminal, "bold", title);
    for (let first = 0, end = 0; first < names.length; first = end) {
      for (let used = lead; end < names.length && (end === first || used + widths[end] <= terminal.width); end++) {
        used += widths[end];
      }
      const headings = names
        .slice(first, end)
        .map((name, at) => paint(terminal, "bold", name.padStart(widths[first + at])));
      const body = this.block(terminal, leads, this.columns.slice(first, end), widths.slice(first, end));
      yield `${first > 0 ? "\n" : ""}${" ".repeat(lead)}${headings.join("")}${body}`;
    }
  }

  /** Within a block most rows are like the one above. */
  private block(terminal: Terminal, leads: string[], columns: number[], widths: number[]): string {
    const { cell, rows } = this;
    const above: (Cell | undefined)[] = columns.map(() => undefined);
    const padded = columns.map(() => "");
    let [text, line, first] = ["", "", 0];
    const endRun = (end: number): void => {
      if (end > first) text += leads.slice(first, end).join(line) + line;
      first = end;
    };
    for (let row = 0; row < rows.length; row++) {
      let isAlike = true;
      for (let at = 0; at < columns.length; at++) {
        const value = cell(rows[row], columns[at]);
        if (value === above[at]) continue;
        const word = this.textOf(value);
        padded[at] = paint(terminal, terminal.colour ? wordColour(word) : undefined, word.padStart(widths[at]));
        above[at] = value;
        isAlike = false;
      }
      if (isAlike) continue;
      endRun(row);
      line = padded.join("");
    }
    endRun(rows.length);
    return text;
  }
}
