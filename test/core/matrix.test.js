import { test } from "uvu";
import * as assert from "uvu/assert";
import { analyze, matrix, path } from "../../host/api/index.js";
import { assertTruth } from "../support/formats.js";
import { assignAddresses, devicesOf, gpu, hostBridge, nic, pcieSwitch, rootPort } from "../support/machines/parts.js";
import { randomMachine } from "../support/machines/random.js";
import { referenceTruth } from "../support/machines/reference.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { seeded } from "../support/random.js";

const everything = (machine, options) => matrix(snapshotOf(machine, options), { devices: "all" });
const single = (...ports) => assignAddresses({ numaNodes: 1, hostBridges: [hostBridge(0, ports)] });

test("2,000 random machines give the naive walk's matrix and slots, with or without root", () => {
  for (let seed = 1; seed <= 2000; seed++) {
    const machine = randomMachine(seeded(seed));
    const [truth, found] = [referenceTruth(machine), everything(machine, { root: seed % 2 === 0 })];
    assert.is(found.devices.length, truth.devices.length, `seed ${seed}`);
    assertTruth(found, truth, `seed ${seed}`);
  }
});

test("the matrix is symmetric, and each path agrees with its cell", () => {
  for (let seed = 1; seed <= 150; seed++) {
    const random = seeded(seed);
    const machine = analyze(snapshotOf(randomMachine(random)));
    const { devices, switches, pcie } = matrix(machine, { devices: seed % 2 ? "all" : "default" });
    for (const plane of [switches, pcie])
      assert.equal(
        plane,
        plane.map((row, a) => row.map((_, b) => plane[b][a])),
      );
    if (devices.length === 0) continue;
    const [a, b] = [0, 0].map(() => random.between(0, devices.length - 1));
    const found = path(machine, devices[a].address, devices[b].label);
    assert.equal([found.switches, found.pcie], [switches[a][b], pcie[a][b]], `seed ${seed}`);
    const counted = found.hops.filter(({ role, notes }) => role === "switch" && !notes.join().includes("not counted"));
    assert.is(counted.length, switches[a][b], `seed ${seed}`);
  }
});

test("rows are right at each length past the vector width", () => {
  for (let count = 1; count <= 34; count++) {
    const nested = (at) => (at % 3 ? gpu() : pcieSwitch([[gpu()]]));
    const half = (from, to) =>
      rootPort(pcieSwitch(Array.from({ length: to - from }, (_, at) => [nested(from + at)]).concat([[]])));
    const machine = single(half(0, count >> 1), half(count >> 1, count));
    assertTruth(everything(machine), referenceTruth(machine), `${count} devices`);
  }
});

test("a NIC's own switch counts on the path, but its ports are no slots", () => {
  const card = pcieSwitch([[nic(), { slot: 90 }]], { vendor: 0x15b3, device: 0x1979 });
  const { devices, switches } = everything(single(rootPort(card, { slot: 7 }), rootPort(gpu(), { slot: 8 })));
  assert.equal([devices.map(({ slot }) => slot), switches[0][1]], [["7", "8"], 1]);
});

test("a slot number comes from the port when there is no directory, and a disagreement or repeat is told", () => {
  const edited = (machine, edit) => {
    const snapshot = snapshotOf(machine);
    edit(snapshot.sources[0].data.files);
    return matrix(snapshot);
  };
  const slotFile = (name) => `sys/bus/pci/slots/${name}/address`;
  const two = (a, b) => single(rootPort(gpu(), { slot: a }), rootPort(gpu(), { slot: b }));
  const bare = edited(two(3, 4), (files) => delete files[slotFile(3)]);
  assert.equal(
    bare.devices.map(({ slot, slotSource }) => `${slot} ${slotSource}`),
    ["3 slot-capabilities", "4 slots-directory"],
  );
  assert.not.match(bare.notices.join(), "slot");
  const renamed = edited(two(3, 4), (files) => {
    files[slotFile(9)] = files[slotFile(3)];
    delete files[slotFile(3)];
  });
  assert.match(renamed.notices.join(), "sources disagree on the slot of GPU0");
  assert.match(
    edited(two(5, 5), (files) => delete files[slotFile(5)]).notices.join(),
    "used by several slots for GPU0, GPU1",
  );
});

test("with no NUMA nodes, the class between host bridges is unknown, and a guest says that its wiring is hidden", () => {
  const machine = gpuServer();
  for (const bridge of machine.hostBridges) bridge.numa = -1;
  const { pcie, notices, wiringHidden } = matrix(snapshotOf(machine));
  assert.equal([pcie[0][1], pcie[0][2], wiringHidden], ["PIX", null, false]);
  assert.match(notices.join(), "NUMA node is not known");
  assert.is(matrix(snapshotOf({ ...gpuServer(), guest: true })).wiringHidden, true);
});

test("the narrowest link is found wherever it is, and an idle GPU is not it", () => {
  const machine = gpuServer();
  const [first, , third] = devicesOf(machine, "gpu");
  first.link.speed = 1;
  third.parent.parent.link.width = 8;
  const { narrowest, bandwidth } = path(snapshotOf(machine), "slot 1", "GPU2");
  // 32 GT/s over 8 lanes with 128b/130b coding.
  assert.equal([narrowest.address, bandwidth], [third.parent.parent.address, Math.round((32_000 * 8 * 128) / 130 / 8)]);
});

test.run();
