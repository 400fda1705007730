// What can go wrong with a described server. Each fault takes the machine and the devices that it strikes.
import { assignAddresses, devicesOf, nodesOf, unplug } from "./parts.js";
import { gpuServer } from "./servers.js";
import { snapshotOf } from "./sysfs.js";

export const gpusOf = (machine) => devicesOf(machine, "gpu");
export const railsOf = (machine) => devicesOf(machine, "nic").filter(({ rdma }) => rdma);
export const switchesOf = (machine) => nodesOf(machine).filter(({ role }) => role === "up");
const onPort =
  (values) =>
  ({ rdma }) =>
    Object.assign(rdma.ports[0], values);
const setting = (values) => (node) => Object.assign(node, values);

/** `severity` is what an operator would give it: drain the node, or look at it. `some` faults show only beside healthy siblings. */
export const FAULTS = {
  dead: { on: gpusOf, severity: "error", apply: setting({ dead: true }) },
  unbound: { on: gpusOf, severity: "error", apply: setting({ driver: undefined }) },
  narrow: { on: gpusOf, severity: "error", apply: ({ link }) => Object.assign(link, { width: 8 }) },
  narrowUplink: { on: switchesOf, severity: "error", apply: ({ link }) => Object.assign(link, { width: 4 }) },
  slowNic: { on: railsOf, severity: "error", apply: ({ link }) => Object.assign(link, { speed: 3 }) },
  fatalErrors: { on: gpusOf, severity: "error", apply: setting({ errors: { fatal: 1 } }) },
  errorStorm: { on: railsOf, severity: "error", apply: setting({ errors: { corrected: 3_000_000 } }) },
  portDown: { on: railsOf, severity: "error", apply: onPort({ state: "1: DOWN", physical: "2: Polling" }) },
  halfRate: { on: railsOf, severity: "error", some: true, apply: onPort({ gigabits: 200 }) },
  ethernet: { on: railsOf, severity: "error", some: true, apply: onPort({ layer: "Ethernet" }) },
  acs: { on: gpusOf, severity: "warning", apply: ({ parent }) => Object.assign(parent, { acs: 0x1d }) },
  otherFirmware: {
    on: railsOf,
    severity: "warning",
    some: true,
    apply: ({ rdma }) => Object.assign(rdma, { firmware: "28.39.1002" }),
  },
  // Only a baseline or peers show these.
  unplugged: { on: gpusOf, severity: "error", needsBaseline: true, apply: unplug },
  nicUnplugged: { on: railsOf, severity: "error", needsBaseline: true, apply: unplug },
};

export const strike =
  (name, ...indices) =>
  (machine) => {
    const { on, apply } = FAULTS[name];
    const devices = on(machine);
    for (const device of indices.length > 0 ? indices.map((at) => devices[at]) : devices) apply(device);
  };

/** A snapshot of the server `node<number>`, after `changes`. */
export function nodeWith(number, changes = [], { time = null, context = {}, root, renumber, ...build } = {}) {
  const machine = gpuServer({ host: `node${String(number).padStart(3, "0")}`, seed: number, internals: 0, ...build });
  for (const change of [changes].flat()) change(machine);
  return { ...snapshotOf(assignAddresses(machine, renumber), { root }), time, context };
}
