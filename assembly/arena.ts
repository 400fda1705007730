// How the host gets data in and out.
import { Machine } from "./machine";
import { Table } from "./table";

/** Frees everything, so that one instance serves any number of jobs without growing. */
export function reset(): void {
  heap.reset();
}

export function createTable(columns: i32, rows: i32): Table {
  const table = new Table(columns, rows);
  table.rows = rows;
  return table;
}

export function createBytes(length: i32): StaticArray<u8> {
  return new StaticArray<u8>(length);
}

export function createMachine(nodes: Table, system: Table, connections: Table): Machine {
  return new Machine(nodes, system, connections);
}

export function tableCells(table: Table): usize {
  return table.cells;
}

export function tableRows(table: Table): i32 {
  return table.rows;
}

export function tableColumns(table: Table): i32 {
  return table.columns;
}

export function tableCapacity(table: Table): i32 {
  return table.capacity;
}

export function machineNodes(machine: Machine): Table {
  return machine.nodes;
}

export function machineSystem(machine: Machine): Table {
  return machine.system;
}

export function machineConnections(machine: Machine): Table {
  return machine.connections;
}
