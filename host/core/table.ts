import { UNKNOWN } from "../../assembly/layout.js";

/** The host's copy of one of the core's tables: integers, a column after a column. */
export class Table {
  readonly cells: Int32Array;

  constructor(
    readonly columns: number,
    readonly rows: number,
  ) {
    this.cells = new Int32Array(columns * rows).fill(UNKNOWN);
  }

  /** Missing values are unknown. */
  static fromRows(columns: number, rows: readonly (readonly (number | undefined)[])[]): Table {
    const table = new Table(columns, rows.length);
    rows.forEach((values, row) => {
      for (let column = 0; column < values.length; column++) table.set(column, row, values[column]);
    });
    return table;
  }

  static fromColumn(values: ArrayLike<number>): Table {
    const table = new Table(1, values.length);
    table.cells.set(values);
    return table;
  }

  get(column: number, row: number): number {
    return this.cells[column * this.rows + row];
  }

  /** Null for the codes that mean unknown, absent or no row. */
  known(column: number, row: number): number | null {
    const value = this.get(column, row);
    return value < 0 ? null : value;
  }

  set(column: number, row: number, value: number | undefined): void {
    if (value !== undefined) this.cells[column * this.rows + row] = value;
  }

  map<T>(convert: (row: number) => T): T[] {
    return Array.from({ length: this.rows }, (_, row) => convert(row));
  }
}

export type Interner = (text: string | null | undefined) => number | undefined;

/** Gives equal strings equal ids, since strings never cross into the core. */
export function createInterner(): Interner {
  const ids = new Map<string, number>();
  return (text) => {
    if (text === undefined || text === null) return undefined;
    return ids.get(text) ?? ids.set(text, ids.size).size - 1;
  };
}

export const bit = (value: boolean | undefined): number | undefined =>
  value === undefined ? undefined : Number(value);
