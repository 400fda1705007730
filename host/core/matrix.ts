import { Hop } from "../../assembly/layout.js";
import { enforceLimit } from "../snapshot/limits.js";
import type { Machine, MachineNode } from "./machine.js";
import { Table } from "./table.js";
import { beginJob, receiveTable, sendMachine, sendTable, viewBytes } from "./wasm.js";

export { UNKNOWN_SWITCHES } from "../../assembly/layout.js";

/** Square matrices of bytes, row by row. */
export interface Planes {
  switches: Uint8Array;
  /** Sets of classes, for `className`. */
  classes: Uint8Array;
}

/** The planes are views into the core: copy what must outlive its next job. */
export function buildPlanes(machine: Machine, devices: MachineNode[]): Planes {
  const cells = devices.length ** 2;
  enforceLimit("matrixCells", cells, "matrix cells");
  const wasm = beginJob();
  const wanted = sendTable(Table.fromColumn(devices.map(({ index }) => index)));
  const planes = wasm.buildMatrix(sendMachine(machine.tables), wanted);
  return { switches: viewBytes(planes, cells), classes: viewBytes(planes + wasm.planeBytes(devices.length), cells) };
}

export interface PathHop {
  node: MachineNode;
  /** The function that speaks for the link by which the path reaches this node. */
  linkOwner?: MachineNode;
  isNarrowest: boolean;
}

/** `bandwidth` is MB/s under load, and null unless every link on the way is known. */
export function findPath(from: MachineNode, to: MachineNode): { hops: PathHop[]; bandwidth: number | null } {
  const { nodes, tables } = from.machine;
  const wasm = beginJob();
  const machine = sendMachine(tables);
  const hops = receiveTable(wasm.findPath(machine, from.index, to.index));
  const bandwidth = wasm.pathBandwidth(machine, from.index, to.index);
  return {
    hops: hops.map((row) => ({
      node: nodes[hops.get(Hop.Node, row)],
      linkOwner: nodes[hops.get(Hop.Link, row)],
      isNarrowest: hops.get(Hop.Narrowest, row) === 1,
    })),
    bandwidth: bandwidth > 0 ? bandwidth : null,
  };
}

/** MB/s over PCIe under load from each of `rows` to each of `columns`; null unless every link on the way is known. */
export function pathBandwidths(machine: Machine, rows: MachineNode[], columns: MachineNode[]): (number | null)[][] {
  const wasm = beginJob();
  const sent = sendMachine(machine.tables);
  const between = (a: MachineNode, b: MachineNode): number => wasm.pathBandwidth(sent, a.index, b.index);
  return rows.map((a) => columns.map((b) => between(a, b)).map((megabytes) => (megabytes > 0 ? megabytes : null)));
}
