import { className, readConnections } from "../core/connection.js";
import type { Machine, MachineNode } from "../core/machine.js";
import { buildPlanes, UNKNOWN_SWITCHES } from "../core/matrix.js";
import type { MatrixReport } from "../snapshot/generated/matrix.js";
import { analyze, type MachineInput } from "./join/analyze.js";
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
    wiringHidden: machine.wiringHidden,
    switchesInferred: hasInferredSwitches(machine),
    switchesDeclared: hasDeclaredSwitches(machine),
    notices,
  };
}
