import { Range } from "./layout";
import { Table } from "./table";

/** The runs of set bits in a mask of 32-bit words, lowest word first. */
export function decodeCpuMask(words: Table): Table {
  const ranges = new Table(Range.Columns);
  for (let word = 0; word < words.rows; word++) {
    for (let bits = words.get(0, word); bits != 0; bits &= bits - 1) {
      const cpu = word * 32 + ctz(bits);
      if (ranges.rows == 0 || ranges.get(Range.Last, ranges.rows - 1) != cpu - 1) {
        ranges.set(Range.First, ranges.add(), cpu);
      }
      ranges.set(Range.Last, ranges.rows - 1, cpu);
    }
  }
  return ranges;
}
