import { NONE } from "../layout";
import { Trunk } from "../layout-network";
import { filled, Table } from "../table";

/** Each switch's neighbours, once each however many cables join the two. */
export class Graph {
  /** Those of a switch are from `starts[it]` up to `ends[it]`. */
  starts: StaticArray<i32>;
  ends: StaticArray<i32>;
  neighbours: StaticArray<i32>;
  /** The widest trunk to each of the neighbours. */
  trunks: StaticArray<i32>;
  /** Of each switch, to all of its neighbours. */
  cables: StaticArray<i32>;

  constructor(
    public size: i32,
    table: Table,
  ) {
    const cables = filled(size, 0);
    for (let row = 0; row < table.rows; row++) {
      cables[table.get(Trunk.A, row)]++;
      cables[table.get(Trunk.B, row)]++;
    }
    const starts = filled(size, 0);
    for (let at = 1; at < size; at++) starts[at] = starts[at - 1] + cables[at - 1];
    this.cables = cables;
    this.starts = starts;
    this.ends = StaticArray.slice<i32>(starts);
    this.neighbours = filled(2 * table.rows, NONE);
    this.trunks = filled(2 * table.rows, NONE);
    for (let row = 0; row < table.rows; row++) {
      this.append(table.get(Trunk.A, row), table.get(Trunk.B, row), row);
      this.append(table.get(Trunk.B, row), table.get(Trunk.A, row), row);
    }
    this.mergeParallel(table);
  }

  private append(from: i32, to: i32, trunk: i32): void {
    const at = this.ends[from];
    this.neighbours[at] = to;
    this.trunks[at] = trunk;
    this.ends[from] = at + 1;
  }

  private mergeParallel(table: Table): void {
    const keptAt = filled(this.size, NONE);
    for (let from = 0; from < this.size; from++) {
      const end = this.ends[from];
      this.ends[from] = this.starts[from];
      for (let at = this.starts[from]; at < end; at++) {
        const to = this.neighbours[at];
        const trunk = this.trunks[at];
        if (to == from) continue;
        if (keptAt[to] < this.starts[from]) {
          keptAt[to] = this.ends[from];
          this.append(from, to, trunk);
        } else if (table.get(Trunk.Megabytes, trunk) > table.get(Trunk.Megabytes, this.trunks[keptAt[to]])) {
          this.trunks[keptAt[to]] = trunk;
        }
      }
    }
  }

  degree(at: i32): i32 {
    return this.ends[at] - this.starts[at];
  }

  /** Gives each switch that is NONE in `steps` one more than its nearest of `queue`, and appends it to that. */
  spread(queue: i32[], steps: StaticArray<i32>): void {
    for (let next = 0; next < queue.length; next++) {
      const from = queue[next];
      for (let at = this.starts[from]; at < this.ends[from]; at++) {
        const to = this.neighbours[at];
        if (steps[to] != NONE) continue;
        steps[to] = steps[from] + 1;
        queue.push(to);
      }
    }
  }
}
