import { className, readConnections } from "../core/connection.js";
import type { Machine, MachineNode } from "../core/machine.js";
import { buildPlanes, UNKNOWN_SWITCHES } from "../core/matrix.js";
import { withoutUnknowns } from "../model/collections.js";
import type { MatrixReport } from "../snapshot/generated/matrix.js";
import { analyze, type MachineInput } from "./join/analyze.js";
import { allowedBetween, measurementsOf } from "./measured/index.js";
import { fabricNotices, hasDeclaredSwitches, hasInferredSwitches, machineNotices } from "./notices.js";
import { summarizeDevice } from "./summaries.js";

export const DEVICE_SETS = ["default", "accelerators", "all"] as const;

export interface MatrixOptions {
  /** `default` is accelerators and NICs; `all` is every PCI function that is not a bridge. */
  devices?: (typeof DEVICE_SETS)[number];
}

const labelNumber = ({ label }: MachineNode): number => Number(/\d*$/.exec(label)?.[0]);

/** `all` is in tree order. The others follow the vendors' tools: accelerators by number, then NICs. */
export function selectDevices(machine: Machine, set: MatrixOptions["devices"] = "default"): MachineNode[] {
  if (set === "all") return machine.treeOrder.filter((node) => node.isEndpoint);
  const endpoints = machine.treeOrder.filter((node) => node.kind !== "other");
  // A paste may name its NICs rather than number them; its own order is then kept.
  const order = (node: MachineNode): number => (node.address ? labelNumber(node) : node.index);
  const kinds = set === "default" ? ["gpu", "npu", "accelerator", "nic"] : ["gpu", "npu", "accelerator"];
  return kinds.flatMap((kind) =>
    endpoints.filter((node) => node.kind === kind).sort((a, b) => +!a.address - +!b.address || order(a) - order(b)),
  );
}

export function pairMatrices(
  machine: Machine,
  devices: MachineNode[],
): Pick<MatrixReport, "switches" | "pcie" | "link"> {
  const planes = buildPlanes(machine, devices);
  const names = Array.from({ length: 64 }, (_, classes) => className(classes));
  const rowsOf = <T>(plane: Uint8Array, convert: (cell: number) => T): T[][] =>
    devices.map((_, row) => devices.map((_, column) => convert(plane[row * devices.length + column])));
  const switches = rowsOf(planes.switches, (count) => (count === UNKNOWN_SWITCHES ? null : count));
  const pcie = rowsOf(planes.classes, (classes) => names[classes]);

  const link: (string | null)[][] = pcie.map((row) => row.slice());
  const positions = new Map(devices.map((node, at) => [node, at]));
  for (const connection of readConnections(machine)) {
    const [a, b] = [positions.get(connection.a), positions.get(connection.b)];
    if (a === undefined || b === undefined) continue;
    link[a][b] = connection.link;
    link[b][a] = connection.link;
  }
  return { switches, pcie, link };
}

function observedMatrices(
  machine: Machine,
  devices: MachineNode[],
): Pick<MatrixReport, "peerAccess" | "measured" | "allowed"> {
  const positions = new Map<MachineNode | undefined, number>(devices.map((node, at) => [node, at]));
  const square = <Value>(
    cells: [from: MachineNode | undefined, to: MachineNode | undefined, value: Value | null][],
  ): (Value | null)[][] | undefined => {
    const shown = cells.filter(([from, to]) => positions.has(from) && positions.has(to));
    if (shown.length === 0) return undefined;
    const rows = devices.map(() => Array<Value | null>(devices.length).fill(null));
    for (const [from, to, value] of shown) rows[positions.get(from) as number][positions.get(to) as number] = value;
    return rows;
  };
  const asked = readConnections(machine).filter(({ peerAccess }) => peerAccess !== null);
  const measured = measurementsOf(machine).filter(({ from, to }) => from && to);
  return withoutUnknowns({
    peerAccess: square(
      asked.flatMap(({ a, b, peerAccess }): [MachineNode, MachineNode, boolean | null][] => [
        [a, b, peerAccess],
        [b, a, peerAccess],
      ]),
    ),
    measured: square(measured.map(({ from, to, gigabytes }) => [from, to, gigabytes])),
    allowed: square(measured.map(({ from, to }) => [from, to, allowedBetween(from, to)])),
  });
}

/** Switches, PCIe class and best link between each pair of devices. */
export function matrix(input: MachineInput, options: MatrixOptions = {}): MatrixReport {
  const machine = analyze(input);
  const devices = selectDevices(machine, options.devices);
  const matrices = pairMatrices(machine, devices);
  const notices = [...machineNotices(machine), ...fabricNotices(devices)];
  const lacksNuma = (row: (string | null)[], a: number): boolean =>
    devices[a].nearNuma === null && row.some((cell, b) => cell === null && matrices.switches[a][b] !== null);
  if (matrices.pcie.some(lacksNuma)) notices.push("a class is unknown where a device's NUMA node is not known");
  return {
    host: machine.host,
    devices: devices.map(summarizeDevice),
    ...matrices,
    ...observedMatrices(machine, devices),
    wiringHidden: machine.wiringHidden,
    switchesInferred: hasInferredSwitches(machine),
    switchesDeclared: hasDeclaredSwitches(machine),
    notices,
  };
}
