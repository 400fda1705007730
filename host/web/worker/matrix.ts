// The matrix, a tile at a time, so that the page holds and draws only what is in view.
import { type MatrixOptions, pairMatrices, selectDevices } from "../../analysis/matrix.js";
import { allowedBetween, measurementsOf } from "../../analysis/measured/index.js";
import { fabricNotices, machineNotices } from "../../analysis/notices.js";
import { summarizeDevice } from "../../analysis/summaries.js";
import { NO_FABRIC_RATE, NO_PEER_ACCESS, NOT_MEASURED, unknownsBetween } from "../../analysis/unknowns.js";
import { connectionBetween, readConnections } from "../../core/connection.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import { pathBandwidths } from "../../core/matrix.js";
import type { Mark } from "../../render/picture/index.js";
import { interfaceName, located } from "../../wording/devices.js";
import { comparisonOf, type Subject, shownMachine } from "./files.js";
import { marksOf } from "./picture.js";

export type DeviceSet = NonNullable<MatrixOptions["devices"]>;

export interface Heading {
  node: number;
  label: string;
  /** Of a NIC: `mlx5_7`. */
  alias?: string;
  description: string;
  mark?: Mark;
}

export interface Frame {
  headings: Heading[];
  /** The link word that needs most room. */
  longest: string;
  notices: string[];
}

export interface Values {
  switches: number | null;
  pcie: string | null;
  link: string | null;
  /** GB/s of the best link. */
  bandwidth: number | null;
  peerAccess: boolean | null;
  /** GB/s from row to column. */
  measured: number | null;
}

/** Why each value is not known, should it not be. */
export type Reasons = Partial<Record<keyof Values, string>>;

export interface Cell extends Values {
  /** The same pair in the other file of a comparison. */
  other?: Values;
  reasons?: Reasons;
}

/** In a larger matrix, the reason for a "?" is worked out only for the cell that is chosen. */
const MOST_EXPLAINED = 64;

const selections = new WeakMap<Machine, Map<DeviceSet, MachineNode[]>>();

function devicesOf(machine: Machine, set: DeviceSet): MachineNode[] {
  const sets = selections.get(machine) ?? new Map<DeviceSet, MachineNode[]>();
  selections.set(machine, sets);
  if (!sets.has(set)) sets.set(set, selectDevices(machine, set));
  return sets.get(set) as MachineNode[];
}

export function matrixFrame(subject: Subject, set: DeviceSet): Frame {
  const machine = shownMachine(subject);
  const devices = devicesOf(machine, set);
  // The worst mark comes first, and so is entered last.
  const marks = new Map(
    marksOf(subject)
      .map((mark) => [mark.node, mark] as const)
      .reverse(),
  );
  const words = readConnections(machine).map(({ link }) => link ?? "");
  return {
    headings: devices.map((node) => ({
      node: node.index,
      label: node.label,
      alias: interfaceName(summarizeDevice(node)),
      description: [located(node), node.name].filter(Boolean).join(", "),
      // As in the picture, a device is marked for what is wrong with its port too.
      mark: marks.get(node.index) ?? (node.parent?.role.endsWith("-port") ? marks.get(node.parent.index) : undefined),
    })),
    longest: words.reduce((longest, word) => (word.length > longest.length ? word : longest), "NODE"),
    notices: [...machineNotices(machine), ...fabricNotices(devices)],
  };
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
  const measured = new Map(
    measurementsOf(machine).map((one) => [`${one.from?.index} ${one.to?.index}`, one.gigabytes]),
  );
  return (a, b) => {
    if (!a || !b) return undefined;
    const [row, column, connection] = [devices.indexOf(a), devices.indexOf(b), connectionBetween(a, b)];
    const megabytes = overPcie[rows.indexOf(a)][columns.indexOf(b)];
    return {
      switches: switches[row][column],
      pcie: pcie[row][column],
      link: link[row][column],
      bandwidth: connection?.isFabric ? allowedBetween(a, b) : megabytes && megabytes / 1000,
      peerAccess: connection?.peerAccess ?? null,
      measured: measured.get(`${a.index} ${b.index}`) ?? null,
    };
  };
}

function reasonsFor(values: Values, a: MachineNode, b: MachineNode): Reasons {
  if (a === b) return {};
  const isWhole = [values.switches, values.pcie, values.bandwidth].every((value) => value !== null);
  const { switches, pcie, bandwidth } = isWhole ? ({} as Reasons) : unknownsBetween(a, b);
  const all = {
    switches,
    pcie,
    link: pcie,
    bandwidth: connectionBetween(a, b)?.isFabric ? NO_FABRIC_RATE : bandwidth,
    peerAccess: NO_PEER_ACCESS,
    measured: NOT_MEASURED,
  };
  return Object.fromEntries(Object.entries(all).filter(([name]) => values[name as keyof Values] === null));
}

export const reasonsBetween = (a: MachineNode, b: MachineNode): Reasons =>
  reasonsFor(valuesBetween([a], [b])(a, b) as Values, a, b);

export function matrixTile(subject: Subject, set: DeviceSet, row: number, column: number, size: number): Cell[][] {
  const devices = devicesOf(shownMachine(subject), set);
  const [rows, columns] = [row, column].map((first) => devices.slice(first, first + size));
  const counterparts = comparisonOf(subject)?.counterparts;
  const inOther = (nodes: MachineNode[]): MachineNode[] => nodes.flatMap((node) => counterparts?.get(node) ?? []);
  const [here, there] = [valuesBetween(rows, columns), valuesBetween(inOther(rows), inOther(columns))];
  return rows.map((a) =>
    columns.map((b) => {
      const values = here(a, b) as Values;
      const reasons = devices.length > MOST_EXPLAINED ? undefined : reasonsFor(values, a, b);
      return { ...values, reasons, other: there(counterparts?.get(a), counterparts?.get(b)) };
    }),
  );
}
