import {
  amdGpu,
  assignAddresses,
  audio,
  consoleVga,
  drive,
  gpu,
  hostBridge,
  nic,
  npu,
  pciBridge,
  pcieSwitch,
  rootPort,
  uncore,
  vmd,
} from "./parts.js";

/** A machine of any shape that PCIe allows. Each may or may not have slots, serials and firmware paths. */
export function randomMachine(random, { slots = random.chance(0.7), serials = random.chance(0.7) } = {}) {
  const times = (low, high, make) => Array.from({ length: random.between(low, high) }, (_, at) => make(at));
  const serial = () => (serials ? `1${random.hex(14)}0` : undefined);
  let nextSlot = 1;
  const portExtra = () => (slots && random.chance(0.85) ? { slot: nextSlot++ } : {});
  const card = () => {
    const shared = { serial: serial() };
    return random.pick([
      () => gpu(shared),
      () => [gpu(shared), audio()],
      () => npu(shared),
      () => amdGpu(shared),
      () => times(1, 2, () => nic(shared)),
      () => [nic(shared), ...times(1, 4, () => nic({ virtual: true, device: 0x101e }))],
      () => drive(shared),
      () => pciBridge(times(1, 2, () => consoleVga())),
      () => undefined,
    ])();
  };
  const content = (depth) =>
    depth < 3 && random.chance(0.45 - depth * 0.1)
      ? pcieSwitch(times(1, 4, () => [content(depth + 1), portExtra()]))
      : card();
  const onRootBus = () => {
    if (random.chance(0.15)) return uncore();
    if (random.chance(0.07)) return vmd(times(1, 2, () => rootPort(drive({ serial: serial() }), portExtra())));
    return rootPort(content(0), portExtra());
  };
  const numaNodes = random.between(1, 4);
  const hasFirmware = random.chance(0.5);
  const hostBridges = times(1, 4, (at) =>
    hostBridge(random.between(0, numaNodes - 1), times(1, 3, onRootBus), {
      ownDomain: random.chance(0.2),
      firmware: hasFirmware ? `\\_SB_.S${at}` : undefined,
    }),
  );
  return assignAddresses({ host: "random", numaNodes, hostBridges, shufflesBridges: true }, random);
}
