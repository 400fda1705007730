import { Connection, Flag, NONE, Node, PcieClass, UNKNOWN, UNKNOWN_SWITCHES } from "./layout";
import { Machine } from "./machine";
import { classesOnOneNode, countSwitches, isRootComplex, isRooted, treeClasses, turnOffset } from "./pair";
import { filled, Table } from "./table";

const LANES = 16;
const NO_NUMA: u8 = 255;

/** Two square planes of bytes: switch counts, then sets of classes. */
function allocatePlanes(size: i32): usize {
  // A run's last vector may reach past its end; the next run writes over that. So each plane has a margin.
  return heap.alloc(2 * planeBytes(size));
}

export function planeBytes(size: i32): i32 {
  return size * size + LANES;
}

/** With devices in depth-first order, a row is a few runs, each "the depth vector plus a constant". */
class Rows {
  planes: usize;
  private depths: usize;
  private numas: usize;
  /** How many of the devices come before each rank. */
  private before: StaticArray<i32>;
  private ancestors: i32[] = [];
  /** Devices that the vectors cannot describe; their rows and columns are written pair by pair. */
  irregular: i32[] = [];

  constructor(
    private machine: Machine,
    private devices: i32[],
  ) {
    const size = devices.length;
    this.planes = allocatePlanes(size);
    this.depths = heap.alloc(size + LANES);
    this.numas = heap.alloc(size + LANES);
    this.before = filled(machine.count + 1, 0);
    const numaCodes = new Map<i32, i32>();
    for (let column = 0; column < size; column++) {
      const node = devices[column];
      const numa = machine.get(Node.NearNuma, node);
      if (!numaCodes.has(numa)) numaCodes.set(numa, numaCodes.size);
      store<u8>(this.depths + column, machine.get(Node.Depth, node));
      store<u8>(this.numas + column, numa == UNKNOWN ? NO_NUMA : <u8>numaCodes.get(numa));
      this.before[machine.get(Node.Rank, node) + 1] = 1;
      const fits = numaCodes.get(numa) < <i32>NO_NUMA;
      if (!fits || !isRooted(machine, node) || machine.has(node, Flag.Blind)) this.irregular.push(column);
    }
    for (let rank = 0; rank < machine.count; rank++) this.before[rank + 1] += this.before[rank];
  }

  private start(node: i32): i32 {
    return this.before[this.machine.get(Node.Rank, node)];
  }

  private end(node: i32): i32 {
    return this.before[this.machine.get(Node.End, node)];
  }

  /** Columns `from` to `to` of a row, all reached by turning round at `ancestor`. */
  private writeRun(row: i32, ancestor: i32, from: i32, to: i32): void {
    if (from >= to) return;
    const machine = this.machine;
    const switches = this.planes + row * this.devices.length;
    const classes = switches + planeBytes(this.devices.length);
    const depths = this.depths;
    const offset = i8x16.splat(<i8>(load<u8>(depths + row) + (ancestor == NONE ? 0 : turnOffset(machine, ancestor))));

    if (ancestor != NONE && !isRootComplex(machine, ancestor)) {
      for (let at = from; at < to; at += LANES) {
        const counts = i8x16.add(v128.load(depths + at), offset);
        const several = i8x16.gt_u(counts, i8x16.splat(1));
        v128.store(switches + at, counts);
        v128.store(
          classes + at,
          v128.bitselect(i8x16.splat(<i8>PcieClass.Pxb), i8x16.splat(<i8>PcieClass.Pix), several),
        );
      }
      return;
    }
    const numas = this.numas;
    const own = i8x16.splat(load<i8>(numas + row));
    const none = i8x16.splat(<i8>NO_NUMA);
    const near = i8x16.splat(<i8>classesOnOneNode(machine, ancestor));
    const unsure = ancestor == NONE ? i8x16.splat(<i8>(PcieClass.Node | PcieClass.Sys)) : near;
    for (let at = from; at < to; at += LANES) {
      const other = v128.load(numas + at);
      const known = v128.bitselect(near, i8x16.splat(<i8>PcieClass.Sys), i8x16.eq(other, own));
      v128.store(switches + at, i8x16.add(v128.load(depths + at), offset));
      v128.store(classes + at, v128.bitselect(unsure, known, i8x16.eq(i8x16.max_u(other, own), none)));
    }
  }

  /** A node outside which the row is the same as the one above, or NONE. Neighbours differ only near each other. */
  private sharedBeyond(row: i32): i32 {
    if (row == 0 || load<u8>(this.depths + row) != load<u8>(this.depths + row - 1)) return NONE;
    if (load<u8>(this.numas + row) != load<u8>(this.numas + row - 1)) return NONE;
    const parent = this.machine.parent(this.devices[row - 1]);
    return parent == NONE ? NONE : this.machine.commonAncestor(parent, this.devices[row]);
  }

  private copyRun(row: i32, from: i32, to: i32): void {
    const size = this.devices.length;
    const switches = this.planes + row * size;
    const classes = switches + planeBytes(size);
    // Faster than `memory.copy`, which leaves WebAssembly, and than one plane after the other.
    for (let at = from; at < to; at += LANES) {
      v128.store(switches + at, v128.load(switches + at - size));
      v128.store(classes + at, v128.load(classes + at - size));
    }
  }

  /** Left to right: down the ancestors to the device, then up again. */
  writeRow(row: i32): void {
    const machine = this.machine;
    const shared = this.sharedBeyond(row);
    const beyond = shared == NONE ? NONE : machine.parent(shared);
    const ancestors = this.ancestors;
    ancestors.length = 0;
    for (let node = this.devices[row]; node != beyond; node = machine.parent(node)) ancestors.push(node);
    const top = ancestors.length - 1;
    if (shared == NONE) this.writeRun(row, NONE, 0, this.start(ancestors[top]));
    else this.copyRun(row, 0, this.start(shared));
    for (let at = top; at > 0; at--) {
      this.writeRun(row, ancestors[at], this.start(ancestors[at]), this.start(ancestors[at - 1]));
    }
    let column = row + 1;
    for (let at = 0; at <= top; at++) {
      const end = this.end(ancestors[at]);
      this.writeRun(row, ancestors[at], column, end);
      column = end;
    }
    if (shared == NONE) this.writeRun(row, NONE, column, this.devices.length);
    else this.copyRun(row, column, this.devices.length);

    this.writeCell(row, row, 0, PcieClass.Self);
    const card = machine.get(Node.Card, ancestors[0]);
    for (let node = card; node != NONE && machine.get(Node.Card, node) == card; node = machine.nextSibling(node)) {
      const other = this.start(node);
      if (other != row && other < this.devices.length && this.devices[other] == node) {
        this.writeCell(row, other, 0, PcieClass.Pix);
      }
    }
  }

  writeCell(row: i32, column: i32, switches: i32, classes: i32): void {
    const cell = this.planes + row * this.devices.length + column;
    store<u8>(cell, switches == UNKNOWN ? UNKNOWN_SWITCHES : switches);
    store<u8>(cell + planeBytes(this.devices.length), classes);
  }

  writePair(a: i32, b: i32, classes: i32): void {
    const switches = countSwitches(this.machine, this.devices[a], this.devices[b]);
    this.writeCell(a, b, switches, classes);
    this.writeCell(b, a, switches, classes);
  }
}

function permuted(planes: usize, wanted: Table, columnOf: StaticArray<i32>): usize {
  const size = wanted.rows;
  const result = allocatePlanes(size);
  for (let plane = 0; plane <= planeBytes(size); plane += planeBytes(size)) {
    for (let row = 0; row < size; row++) {
      const from = planes + plane + columnOf[wanted.get(0, row)] * size;
      for (let column = 0; column < size; column++) {
        store<u8>(result + plane + row * size + column, load<u8>(from + columnOf[wanted.get(0, column)]));
      }
    }
  }
  return result;
}

/** The switch counts and classes between the distinct nodes in `wanted`, in its order. */
export function buildMatrix(machine: Machine, wanted: Table): usize {
  const columnOf = filled(machine.count, NONE);
  for (let at = 0; at < wanted.rows; at++) columnOf[wanted.get(0, at)] = at;
  const devices: i32[] = [];
  let inTreeOrder = true;
  for (let rank = 0; rank < machine.count; rank++) {
    const node = machine.atRank(rank);
    if (columnOf[node] == NONE) continue;
    if (columnOf[node] != devices.length) inTreeOrder = false;
    columnOf[node] = devices.length;
    devices.push(node);
  }

  const rows = new Rows(machine, devices);
  for (let row = 0; row < devices.length; row++) rows.writeRow(row);
  for (let at = 0; at < rows.irregular.length; at++) {
    const a = rows.irregular[at];
    for (let b = 0; b < devices.length; b++) rows.writePair(a, b, treeClasses(machine, devices[a], devices[b]));
  }
  const connections = machine.connections;
  for (let row = 0; row < connections.rows; row++) {
    const a = columnOf[connections.get(Connection.A, row)];
    const b = columnOf[connections.get(Connection.B, row)];
    if (a != NONE && b != NONE) rows.writePair(a, b, connections.get(Connection.Classes, row));
  }
  return inTreeOrder ? rows.planes : permuted(rows.planes, wanted, columnOf);
}
