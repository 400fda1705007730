// A fabric against an earlier listing of it.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { network, openCabling } from "../../host/api/index.js";
import { fatTree } from "../support/fabrics.js";
import { brief, cablingOf, reportOn } from "../support/networks.js";

const FORMATS = ["ibnetdiscover", "portList", "iblinkinfo"];
const RACKS = { leaves: 2, leafOf: (host) => host >> 1 };
const replace = (node) => Object.assign(node, { guid: node.guid + 0x1000000n });
const portsOf = (host) => [0, 1, 2, 3].map((port) => `${host} mlx5_${port}`);

/** The change, its findings, and how the fabric is built. */
const CHANGES = {
  nothing: [() => {}, []],
  "new descriptions": [
    ({ switches, adapters }) => {
      for (const node of [...switches, ...adapters]) node.description = `new-${node.description}`;
    },
    [],
  ],
  "a host that has lost its descriptions": [
    (fabric) => {
      for (const port of portsOf("node03")) fabric.find(port).description = "MT4123 ConnectX6 Mellanox Technologies";
    },
    [],
  ],
  "a replaced adapter": [(fabric) => replace(fabric.find("node03 mlx5_1")), []],
  "a replaced leaf, with the factory's name": [
    (fabric) => Object.assign(replace(fabric.find("leaf-1-1")), { description: "Quantum Mellanox Technologies" }),
    [],
  ],
  "a replaced spine, with the factory's name": [
    (fabric) => Object.assign(replace(fabric.find("spine-0-1")), { description: "Quantum Mellanox Technologies" }),
    [],
  ],
  "a faster cable": [(fabric) => fabric.setRate("node03 mlx5_1", 1, "4xNDR"), []],
  "another port of the same leaf": [(fabric) => fabric.move("node03 mlx5_1", "leaf-0-1"), ["info cable-moved node03"]],
  "another leaf, with no rails": [
    (fabric) => fabric.move("node03 mlx5_1", "leaf-1-0"),
    ["error cable-moved node03"],
    RACKS,
  ],
  "a swap, which is told once and with its cure": [
    (fabric) => fabric.swap("node03 mlx5_1", "node03 mlx5_2"),
    ["error rail node03"],
  ],
  "an uplink on another spine": [
    (fabric) => {
      const [port] = fabric.uplinks("leaf-0-0");
      fabric.unplug("leaf-0-0", port);
      fabric.connect(fabric.find("leaf-0-0"), fabric.find("spine-0-1"), fabric.rate, [port, 30]);
    },
    ["error cable-moved"],
  ],
  "a port gone": [(fabric) => fabric.unplug("node03 mlx5_1"), ["error cable-missing node03"]],
  "a host gone": [
    (fabric) => {
      for (const port of portsOf("node03")) fabric.unplug(port);
    },
    ["error cable-missing node03"],
  ],
  "an uplink gone": [(fabric) => fabric.unplug("leaf-0-0", fabric.uplinks("leaf-0-0")[0]), ["error cable-missing"]],
  "a leaf gone": [(fabric) => fabric.remove("leaf-0-1"), ["error cable-missing node01 node02 node03 node04"]],
  "a spine gone": [(fabric) => fabric.remove("spine-0-1"), ["error cable-missing"]],
  "a slowed port": [(fabric) => fabric.setRate("node03 mlx5_1", 1, "2xHDR"), ["error cable-slowed node03"]],
  "all uplinks of a leaf slowed alike": [
    (fabric) => {
      for (const port of fabric.uplinks("leaf-0-0")) fabric.setRate("leaf-0-0", port, "4xEDR");
    },
    Array(4).fill("error cable-slowed"),
  ],
};

for (const [name, [change, expected, build]] of Object.entries(CHANGES)) {
  test(`since the baseline: ${name}`, () => {
    for (const [at, format] of FORMATS.entries()) {
      const fabric = fatTree(build);
      const baseline = cablingOf(fabric, FORMATS.at(at - 1));
      change(fabric);
      // A new subnet manager deals out other LIDs, and another host finds the nodes in another order.
      for (const node of [...fabric.switches.reverse(), ...fabric.adapters.reverse()]) node.lid = 500 - node.lid;
      const report = network(cablingOf(fabric, format), { baseline });
      assert.equal([brief(report), report.added], [expected, []], format);
    }
  });
}

test("a new host is added, and no fault", () => {
  const fabric = fatTree();
  const baseline = cablingOf(fabric);
  fabric.addAdapter("login", "mlx5_0", fabric.find("leaf-0-0"));
  const { findings, added } = reportOn(fabric, { baseline });
  assert.equal([findings, added.length], [[], 1]);
});

test("mending a swap fails nothing; the baseline's warnings are normal, and its errors are not", () => {
  const fabric = fatTree();
  fabric.swap("node03 mlx5_1", "node03 mlx5_2");
  fabric.unplug("leaf-1-0", fabric.uplinks("leaf-1-0")[0]);
  const baseline = cablingOf(fabric);
  const same = reportOn(fabric, { baseline });
  assert.equal([brief(same), same.waived.map(({ finding }) => finding.rule)], [["error rail node03"], ["uplinks"]]);
  fabric.swap("node03 mlx5_1", "node03 mlx5_2");
  assert.equal(brief(reportOn(fabric, { baseline })), ["info cable-moved node03"]);
});

test("an extract makes no cable vanish", () => {
  const extract = fatTree().portList().split("\n").slice(0, 30).join("\n");
  const { findings, notChecked } = network(openCabling(extract), { baseline: cablingOf(fatTree()) });
  assert.equal(findings, []);
  assert.ok(notChecked.some(({ rule }) => rule === "cable-missing"));
});

test.run();
