// InfiniBand fabrics, described cable by cable, and written as each tool and ibsim's own file would list them.

const hex = (guid) => guid.toString(16).padStart(16, "0");
const LANE_RATES = { SDR: "2.5", QDR: "10.0", EDR: "25.78125", HDR: "53.125", NDR: "106.25" };

export class Fabric {
  switches = [];
  adapters = [];

  constructor({ rate = "4xHDR", base = 0x02aa000000000000n } = {}) {
    Object.assign(this, { rate, base });
  }

  node(fields) {
    const count = this.switches.length + this.adapters.length + 1;
    return { guid: this.base + 16n * BigInt(count), lid: count, cables: new Map(), last: 0, ...fields };
  }

  addSwitch(description, tier) {
    return this.switches[this.switches.push(this.node({ description, tier, isSwitch: true })) - 1];
  }

  /** An adapter with one port, on `leaf`. */
  addAdapter(host, name, leaf, fields = {}) {
    const adapter = this.node({ host, name, description: `${host} ${name}`, ...fields });
    this.adapters.push(adapter);
    this.connect(adapter, leaf);
    return adapter;
  }

  connect(a, b, rate = this.rate, [aPort, bPort] = [a.isSwitch ? ++a.last : 1, ++b.last]) {
    a.cables.set(aPort, { node: b, port: bPort, rate });
    b.cables.set(bPort, { node: a, port: aPort, rate });
  }

  /** By a switch's description, or an adapter's host and name. */
  find(name) {
    const found = [...this.switches, ...this.adapters].find(
      (node) => name === (node.host ? `${node.host} ${node.name}` : node.description),
    );
    if (!found) throw new Error(`the fabric has no ${name}`);
    return found;
  }

  /** Returns the far end. */
  unplug(name, port = 1) {
    const near = this.find(name);
    const far = near.cables.get(port);
    near.cables.delete(port);
    far.node.cables.delete(far.port);
    return far;
  }

  remove(name) {
    for (const port of this.find(name).cables.keys()) this.unplug(name, port);
  }

  swap(one, other) {
    const [a, b] = [one, other].map((name) => this.unplug(name));
    this.connect(this.find(one), b.node, b.rate, [1, b.port]);
    this.connect(this.find(other), a.node, a.rate, [1, a.port]);
  }

  move(name, leaf) {
    this.connect(this.find(name), this.find(leaf), this.unplug(name).rate);
  }

  setRate(name, port, rate) {
    const far = this.unplug(name, port);
    this.connect(this.find(name), far.node, rate, [port, far.port]);
  }

  uplinks(name) {
    const lower = this.find(name);
    return [...lower.cables].filter(([, { node }]) => node.tier > lower.tier).map(([port]) => port);
  }

  get listed() {
    return [...this.switches, ...this.adapters].filter(({ cables }) => cables.size > 0);
  }

  /** The switches on the shortest way between two adapters, by a plain search. */
  switchesBetween(from, to) {
    const counts = new Map([[from.cables.get(1).node, 1]]);
    for (const [at, count] of counts)
      for (const { node } of at.cables.values()) if (node.isSwitch && !counts.has(node)) counts.set(node, count + 1);
    return counts.get(to.cables.get(1).node) ?? null;
  }

  /** ibsim reads this too. */
  ibnetdiscover() {
    const id = (node) => `"${node.isSwitch ? "S" : "H"}-${hex(node.guid)}"`;
    const end = (node, port) => `[${port}]${node.isSwitch ? "" : `(${node.guid.toString(16)}) `}`;
    const records = this.listed.map((own) => {
      const guid = own.guid.toString(16);
      const head = own.isSwitch
        ? `switchguid=0x${guid}(${guid})\nSwitch\t${own.last + 1} ${id(own)}\t\t# "${own.description}" enhanced port 0 lid ${own.lid} lmc 0`
        : `caguid=0x${guid}\nCa\t1 ${id(own)}\t\t# "${own.description}"`;
      const lines = [...own.cables].map(
        ([at, { node, port, rate }]) =>
          `${end(own, at)}\t${id(node)}${end(node, port)}\t\t# ${own.isSwitch ? "" : `lid ${own.lid} lmc 0 `}"${node.description}" lid ${node.lid} ${rate}\n`,
      );
      return `vendid=0x2c9\ndevid=${own.isSwitch ? "0xd2f2" : "0x1021"}\nsysimgguid=0x${guid}\n${head}\n${lines.join("")}`;
    });
    return `#\n# Topology file: generated\n#\n\n${records.join("\n")}`;
  }

  portList() {
    const end = (node, port) => `${node.isSwitch ? "SW" : "CA"} ${node.lid} ${port} 0x${hex(node.guid)}`;
    const line = (own, [at, { node, port, rate }]) =>
      `${end(own, at)} ${rate.replace("x", "x ")} - ${end(node, port)} ( '${own.description}' - '${node.description}' )\n`;
    return this.listed.flatMap((own) => [...own.cables].map((cable) => line(own, cable))).join("");
  }

  iblinkinfo() {
    const records = this.listed.flatMap((own) => [
      own.isSwitch ? `Switch: 0x${hex(own.guid)} ${own.description}:` : `CA: ${own.description}:`,
      ...[...own.cables].map(([at, { node, port, rate }]) => {
        const [lanes, speed] = rate.split("x");
        const near = `${own.isSwitch ? "" : `0x${hex(own.guid)}`} ${own.lid} ${at}[  ]`;
        return `      ${near} ==( ${lanes}X ${LANE_RATES[speed]} Gbps Active/  LinkUp)==> ${node.lid} ${port}[  ] "${node.description}" ( )`;
      }),
    ]);
    return `${records.join("\n")}\n`;
  }

  /** ibsim takes a rate only after a bare LID. */
  ibsim() {
    return this.ibnetdiscover()
      .replace(/^(\[.*)#.* (\d+x\w+)$/gm, "$1# lid 0 $2")
      .replace(/\([\da-f]+\)| enhanced port.*/g, "");
  }
}

/**
 * A fat tree: `pods` of `groups` of `hosts`, each with `ports` adapters. With `cores` for each spine of a pod, it has
 * three tiers. `leafOf` gives a port's leaf among its group's `leaves`: by default, its rail.
 */
export function fatTree({
  pods = 1,
  groups = 2,
  hosts = 4,
  ports = 4,
  leaves = ports,
  spines = 2,
  parallel = 2,
  cores = 0,
  leafOf = (_host, port) => port,
  hostName = (number) => `node${String(number).padStart(2, "0")}`,
  portName = (_number, port) => `mlx5_${port}`,
  guidOf = () => undefined,
  ...options
} = {}) {
  const fabric = new Fabric(options);
  const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
  const tops = times(spines, (plane) => times(cores, (at) => fabric.addSwitch(`core-${plane}-${at}`, 3)));
  times(pods, (pod) => {
    const uppers = times(spines, (at) => fabric.addSwitch(`spine-${pod}-${at}`, 2));
    times(groups, (at) => {
      const group = pod * groups + at;
      const own = times(leaves, (leaf) => fabric.addSwitch(`leaf-${group}-${leaf}`, 1));
      times(hosts, (host) => {
        const number = group * hosts + host + 1;
        times(ports, (port) => {
          const guid = guidOf(number, port);
          fabric.addAdapter(hostName(number), portName(number, port), own[leafOf(host, port)], guid && { guid });
        });
      });
      for (const leaf of own) for (const spine of uppers) times(parallel, () => fabric.connect(leaf, spine));
    });
    for (const [plane, spine] of uppers.entries())
      for (const core of tops[plane]) times(parallel, () => fabric.connect(spine, core));
  });
  return fabric;
}
