import { UNKNOWN } from "./layout";

/** Integers in columns. Everything lives in one arena that is emptied before each job. */
export class Table {
  rows: i32 = 0;
  /** Not cleared: `add` or the host fills each row. */
  cells: usize;

  constructor(
    public columns: i32,
    public capacity: i32 = 16,
  ) {
    this.cells = heap.alloc(columns * capacity * 4);
  }

  /** Columns are constants, so only the row needs checking. */
  get(column: i32, row: i32): i32 {
    assert(<u32>row < <u32>this.rows);
    return load<i32>(this.cells + (column * this.capacity + row) * 4);
  }

  set(column: i32, row: i32, value: i32): void {
    assert(<u32>row < <u32>this.rows);
    store<i32>(this.cells + (column * this.capacity + row) * 4, value);
  }

  /** Keeps what an earlier, more trusted source said. */
  setIfUnknown(column: i32, row: i32, value: i32): void {
    if (this.get(column, row) == UNKNOWN) this.set(column, row, value);
  }

  /** Appends a row of unknowns and returns its number. */
  add(): i32 {
    if (this.rows == this.capacity) {
      const capacity = this.capacity * 2 + 16;
      const cells = heap.alloc(this.columns * capacity * 4);
      for (let column = 0; column < this.columns; column++) {
        const from = this.cells + column * this.capacity * 4;
        memory.copy(cells + column * capacity * 4, from, this.rows * 4);
      }
      this.cells = cells;
      this.capacity = capacity;
    }
    const row = this.rows++;
    for (let column = 0; column < this.columns; column++) this.set(column, row, UNKNOWN);
    return row;
  }
}

export function filled(length: i32, value: i32): StaticArray<i32> {
  return new StaticArray<i32>(length).fill(value);
}

export function pairKey(a: i32, b: i32): i64 {
  return ((<i64>a) << 32) | <i64>(<u32>b);
}

/** Folds `value` into a 64-bit hash; the order matters. */
export function mix(hash: i64, value: i64): i64 {
  let mixed = <u64>hash * 0x9e3779b97f4a7c15 + <u64>value + 1;
  mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93;
  return <i64>(mixed ^ (mixed >> 29));
}

/** The numbers below `keys.length` in order of their keys; equal keys keep their order. */
export function sortedByKey(keys: StaticArray<i64>): StaticArray<i32> {
  const count = keys.length;
  let order = new StaticArray<i32>(count);
  let merged = new StaticArray<i32>(count);
  for (let i = 0; i < count; i++) order[i] = i;
  for (let run = 1; run < count; run *= 2) {
    for (let start = 0; start < count; start += 2 * run) {
      const middle = min(start + run, count);
      const end = min(start + 2 * run, count);
      for (let left = start, right = middle, out = start; out < end; out++) {
        const takeLeft = right == end || (left < middle && keys[order[left]] <= keys[order[right]]);
        merged[out] = takeLeft ? order[left++] : order[right++];
      }
    }
    const spare = order;
    order = merged;
    merged = spare;
  }
  return order;
}
