// Described machines: plain trees that tests may change before they are written as sysfs.
//
// A node is one PCI function, or a host bridge. `link` is the link above a card or switch, `slot` and `most` belong
// to a port, and the functions of one card share `dev`.

export const GEN5_X16 = { speed: 5, width: 16 };

const trained = (most) => ({ most: { ...most }, link: { ...most } });

export const hostBridge = (numa, children, extra) => ({
  role: "host",
  numa,
  children: children.map((child, at) => ({ dev: at + 1, ...child })),
  ...extra,
});

const port = (role, ids, content, extra) => ({
  role,
  ...ids,
  classCode: 0x060400,
  most: { ...GEN5_X16 },
  acs: 0,
  driver: "pcieport",
  children: content ? [content].flat().map((child, fn) => Object.assign(child, { dev: 0, fn })) : [],
  ...extra,
});

/** `content` is a switch, a card, the functions of a card, or nothing. */
export const rootPort = (content, extra) => port("root", { vendor: 0x8086, device: 0x352a }, content, extra);

/** Each entry of `ports` is `[content, extra]`. */
export const pcieSwitch = (ports, extra = {}) => {
  const ids = { vendor: extra.vendor ?? 0x1000, device: extra.device ?? 0xc030 };
  const children = ports.map(([content, portExtra], dev) => port("down", ids, content, { dev, ...portExtra }));
  return {
    role: "up",
    ...ids,
    classCode: 0x060400,
    driver: "pcieport",
    subsystem: 0x2000,
    ...trained(GEN5_X16),
    children,
    ...extra,
  };
};

export const pciBridge = (devices) => ({
  role: "pci-bridge",
  vendor: 0x1a03,
  device: 0x1150,
  classCode: 0x060400,
  ...trained({ speed: 2, width: 1 }),
  children: devices.map((child, dev) => ({ ...child, dev, conventional: true, link: undefined })),
});

/** Intel VMD: an endpoint with a domain of its own below it. */
export const vmd = (ports) => ({
  role: "vmd",
  vendor: 0x8086,
  device: 0x28c0,
  classCode: 0x010400,
  driver: "vmd",
  children: ports.map((child, dev) => ({ ...child, dev })),
});

const endpoint = (kind, vendor, device, classCode, driver, most) => (extra) => ({
  role: "device",
  kind,
  vendor,
  device,
  classCode,
  driver,
  ...(most && trained(most)),
  children: [],
  ...extra,
});

export const gpu = endpoint("gpu", 0x10de, 0x2330, 0x030200, "nvidia", GEN5_X16);
export const audio = endpoint("other", 0x10de, 0x22ba, 0x040300, "snd_hda_intel", GEN5_X16);
export const npu = endpoint("npu", 0x19e5, 0xd802, 0x120000, "devdrv_device_driver", GEN5_X16);
export const nic = endpoint("nic", 0x15b3, 0x1021, 0x020700, "mlx5_core", GEN5_X16);
export const ethernet = endpoint("nic", 0x8086, 0x1563, 0x020000, "ixgbe", { speed: 3, width: 4 });
export const drive = endpoint("storage", 0x144d, 0xa80a, 0x010802, "nvme", { speed: 4, width: 4 });
export const nvswitch = endpoint("other", 0x10de, 0x22a3, 0x068000, "nvidia-nvswitch", { speed: 3, width: 2 });
export const consoleVga = endpoint("other", 0x1a03, 0x2000, 0x030000, "ast");
export const uncore = endpoint("other", 0x8086, 0x324d, 0x088000, undefined);

/** A GPU whose card holds a switch, as AMD's do. */
export function amdGpu(extra) {
  const chip = gpu({ vendor: 0x1002, device: 0x74a1, classCode: 0x120000, driver: "amdgpu", ...extra });
  return pcieSwitch([[chip]], { vendor: 0x1022, device: 0x1500, insideCard: true });
}

export const activePort = (gigabits = 400) => ({
  state: "4: ACTIVE",
  physical: "5: LinkUp",
  gigabits,
  layer: "InfiniBand",
});

/** Every node below the machine, parents first. Each gets its `parent`. */
export function nodesOf(machine) {
  const below = (node, parent) => {
    Object.defineProperty(node, "parent", { value: parent, configurable: true });
    return [node, ...node.children.flatMap((child) => below(child, node))];
  };
  return machine.hostBridges.flatMap((bridge) => below(bridge, undefined));
}

export const devicesOf = (machine, kind) =>
  nodesOf(machine).filter((node) => node.kind && (!kind || node.kind === kind));

export function unplug(node) {
  node.parent.children = node.parent.children.filter(({ dev }) => dev !== node.dev);
}

const hex = (value, digits) => value.toString(16).padStart(digits, "0");

/** Deals out addresses as firmware does. With `random`, host bridges come in any order and buses have gaps. */
export function assignAddresses(machine, random) {
  const order = machine.hostBridges.map((bridge, at) => [
    bridge,
    random && machine.shufflesBridges ? random.next() : at,
  ]);
  const busesNeeded = (node) =>
    node.children.reduce((sum, child) => sum + busesNeeded(child), node.role === "device" ? 0 : 2);
  let [domain, free, vmdDomain] = [0, 0, 0x10000 + (random?.between(0, 3) ?? 0)];
  const number = (node, space) => {
    node.secondary = space.next;
    space.next += 1 + (random?.between(0, 1) ?? 0);
    for (const child of node.children) {
      child.address = `${hex(space.domain, 4)}:${hex(node.secondary, 2)}:${hex(child.dev, 2)}.${child.fn ?? 0}`;
      if (child.role === "vmd") child.domain = vmdDomain++;
      if (child.role !== "device") number(child, child.role === "vmd" ? { domain: child.domain, next: 0 } : space);
    }
    node.subordinate = space.next - 1;
  };
  for (const [bridge] of order.sort((a, b) => a[1] - b[1])) {
    const room = busesNeeded(bridge) + 4;
    if (free + room > 256 || (free > 0 && bridge.ownDomain)) [domain, free] = [domain + 1, 0];
    const space = { domain, next: free + (free > 0 ? (random?.between(0, 3) ?? 0) : 0) };
    bridge.address = `${hex(domain, 4)}:${hex(space.next, 2)}`;
    number(bridge, space);
    free = space.next;
  }
  return machine;
}
