// The matrix, a tile at a time, so that the page holds and draws only what is in view.
import { type MatrixOptions, pairMatrices, selectDevices } from "../../analysis/matrix.js";
import { connectionBetween } from "../../core/connection.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import { pathBandwidths } from "../../core/matrix.js";
import type { Mark } from "../../render/picture/index.js";
import { located } from "../../wording/words.js";
import { comparisonOf, type Subject, shownMachine } from "./files.js";
import { marksOf } from "./picture.js";

export type DeviceSet = NonNullable<MatrixOptions["devices"]>;

export interface Heading {
  node: number;
  label: string;
  description: string;
  mark?: Mark;
}

export interface Values {
  switches: number | null;
  pcie: string | null;
  link: string | null;
  /** MB/s of the best link. */
  bandwidth: number | null;
}

export interface Cell extends Values {
  /** The same pair in the other file of a comparison. */
  other?: Values;
}

const selections = new WeakMap<Machine, Map<DeviceSet, MachineNode[]>>();

function devicesOf(machine: Machine, set: DeviceSet): MachineNode[] {
  const sets = selections.get(machine) ?? new Map<DeviceSet, MachineNode[]>();
  selections.set(machine, sets);
  if (!sets.has(set)) sets.set(set, selectDevices(machine, set));
  return sets.get(set) as MachineNode[];
}

export function matrixHeadings(subject: Subject, set: DeviceSet): Heading[] {
  // The worst mark comes first, and so is entered last.
  const marks = new Map(
    marksOf(subject)
      .map((mark) => [mark.node, mark] as const)
      .reverse(),
  );
  return devicesOf(shownMachine(subject), set).map((node) => ({
    node: node.index,
    label: node.label,
    description: [located(node), node.name].filter(Boolean).join(", "),
    mark: marks.get(node.index),
  }));
}

function valuesBetween(
  rows: MachineNode[],
  columns: MachineNode[],
): (a?: MachineNode, b?: MachineNode) => Values | undefined {
  const devices = [...new Set([...rows, ...columns])];
  if (devices.length === 0) return () => undefined;
  const { machine } = devices[0];
  const { switches, pcie, link } = pairMatrices(machine, devices);
  const overPcie = pathBandwidths(machine, rows, columns);
  return (a, b) => {
    if (!a || !b) return undefined;
    const [row, column, connection] = [devices.indexOf(a), devices.indexOf(b), connectionBetween(a, b)];
    const bandwidth = connection?.isFabric ? connection.bandwidth : overPcie[rows.indexOf(a)][columns.indexOf(b)];
    return { switches: switches[row][column], pcie: pcie[row][column], link: link[row][column], bandwidth };
  };
}

export function matrixTile(subject: Subject, set: DeviceSet, row: number, column: number, size: number): Cell[][] {
  const devices = devicesOf(shownMachine(subject), set);
  const [rows, columns] = [row, column].map((first) => devices.slice(first, first + size));
  const counterparts = comparisonOf(subject)?.counterparts;
  const inOther = (nodes: MachineNode[]): MachineNode[] => nodes.flatMap((node) => counterparts?.get(node) ?? []);
  const [here, there] = [valuesBetween(rows, columns), valuesBetween(inOther(rows), inOther(columns))];
  return rows.map((a) =>
    columns.map((b) => ({ ...(here(a, b) as Values), other: there(counterparts?.get(a), counterparts?.get(b)) })),
  );
}
