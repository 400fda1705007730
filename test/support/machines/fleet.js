// A fleet of three models, about 100 functions a node, with faults planted in it.
import { seeded } from "../random.js";
import { assignAddresses, devicesOf, gpu, nodesOf, npu, unplug } from "./parts.js";
import { gpuServer } from "./servers.js";

const MODELS = [
  { model: "GX8", internals: 46 },
  { model: "GX4", switches: 2, internals: 70, accelerator: (extra) => gpu({ device: 0x20b2, ...extra }) },
  { model: "NX8", internals: 46, accelerator: npu },
];

const accelerators = (machine) => devicesOf(machine).filter(({ kind }) => kind === "gpu" || kind === "npu");
const rails = (machine) => devicesOf(machine, "nic").filter(({ rdma }) => rdma);
const changed = (kind, node, change) => {
  change(node);
  return { kind, slot: node.parent.slot?.toString() ?? null };
};

const FAULTS = [
  (machine, pick) =>
    changed("link-width", pick(accelerators(machine)), ({ link }) => Object.assign(link, { speed: 5, width: 8 })),
  (machine, pick) => changed("missing", pick(accelerators(machine)), unplug),
  (machine, pick) => changed("link-speed", pick(rails(machine)), ({ link }) => Object.assign(link, { speed: 3 })),
  (machine, pick) => changed("missing", pick(rails(machine)), unplug),
  (machine, pick) => changed("missing", pick(nodesOf(machine).filter(({ role }) => role === "up")), unplug),
  (machine, pick) => changed("missing", pick(accelerators(machine)), (node) => Object.assign(node, { dead: true })),
  (machine, pick) =>
    changed("link-width", pick(nodesOf(machine).filter(({ role }) => role === "up")), ({ link }) =>
      Object.assign(link, { width: 4 }),
    ),
];

/** Yields `{ machine, root, fault }`. Healthy nodes differ as real ones do: idle GPUs, counters, and who collected. */
export function* generateFleet(size, faultCount, { seed = 1, named = true } = {}) {
  const random = seeded(seed);
  const faulty = new Map();
  while (faulty.size < faultCount) faulty.set(random.between(0, size - 1), FAULTS[faulty.size % FAULTS.length]);
  for (let index = 0; index < size; index++) {
    const host = `node${String(index + 1).padStart(5, "0")}`;
    const machine = gpuServer({ ...MODELS[index % MODELS.length], host, seed: seed * size + index });
    if (!named) machine.model = undefined;
    for (const device of accelerators(machine)) {
      if (random.chance(0.3)) device.link.speed = 1;
      device.errors = { corrected: random.between(0, 9) };
    }
    const fault = faulty.get(index)?.(machine, random.pick);
    yield { machine: assignAddresses(machine, random), root: random.chance(0.9), fault };
  }
}
