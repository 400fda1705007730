import { test } from "uvu";
import * as assert from "uvu/assert";
import * as browser from "../../host/api/index.js";
import {
  deserializeTopology,
  queryTopology,
  registerBackend,
  topologyBackends,
  topologyManager,
} from "../../host/api/node.js";
import { sample } from "../support/formats.js";
import { program, testNeeding } from "../support/needs.js";
import { compiler, describeIn, play } from "../support/play.js";
import { hccsServer, rackTray } from "../support/played-machines.js";

const typesOf = ({ devices }) => devices.map(({ type }) => type);

testNeeding(
  [compiler, program("lstopo-no-graphics"), program("clinfo")],
  "each manager round-trips its own devices and drops the others'",
  async () => {
    const options = { libraries: { ...play(rackTray()).libraries, ...play(hccsServer()).libraries } };
    const everything = await queryTopology(options);
    const counts = { cuda: 4, nvml: 4, acl: 8, dcmi: 8 };
    let total = 0;
    for (const name of topologyBackends()) {
      const own = await topologyManager(name).queryTopology(options);
      if (name in counts) assert.is(own.devices.length, counts[name], name);
      else if (name !== "kfd") assert.ok(own.devices.length > 0, name);
      const { deserializeTopology: deserialize } = browser.topologyManager(name);
      assert.equal(deserialize(JSON.stringify(own)), own, name);
      assert.equal(deserialize(JSON.stringify(own.toHicr())).devices, own.devices, name);
      assert.equal(typesOf(deserialize(JSON.stringify(everything))), typesOf(own), name);
      total += own.devices.length;
    }
    assert.is(everything.devices.length, total);
  },
);

testNeeding([compiler], "each query asks afresh", async () => {
  const machine = hccsServer();
  const { folder, libraries } = play(machine);
  const count = async () => (await topologyManager("acl").queryTopology({ libraries })).devices.length;
  assert.is(await count(), 8);
  describeIn(folder, { ...machine, npus: machine.npus.slice(0, 5) });
  assert.is(await count(), 5);
});

testNeeding([compiler], "a broken library gives a notice, not an error", async () => {
  const { libraries } = play(rackTray({ faults: { cuInit: "crash" } }));
  const { devices, notices } = await topologyManager("cuda").queryTopology({ libraries });
  assert.equal(devices, []);
  assert.match(notices[0], "crashed with SIGSEGV");
});

test("HiCR's JSON comes back key for key, and each manager takes its share", () => {
  const text = sample("hicr.json");
  assert.equal(deserializeTopology(text).toHicr(), JSON.parse(text));
  const share = (name) => typesOf(topologyManager(name).deserializeTopology(text));
  assert.equal(["hwloc", "acl", "opencl", "cuda"].map(share), [
    ["NUMA Domain"],
    ["Huawei Device", "Ascend Device"],
    ["OpenCL GPU"],
    [],
  ]);
});

test("a topology is read-only, and a merge appends", () => {
  const topology = deserializeTopology(sample("hicr.json"));
  assert.throws(
    () => topology.devices.pop(),
    (error) => error instanceof TypeError,
  );
  assert.throws(
    () => Object.assign(topology.devices[0].memorySpaces[0], { size: 1 }),
    (error) => error instanceof TypeError,
  );
  assert.equal(typesOf(topology.merge(topology)), [...typesOf(topology), ...typesOf(topology)]);
});

test("a user's back end joins the others until it is removed", async () => {
  const card = {
    type: "Example FPGA",
    computeResources: [{ type: "Region" }],
    memorySpaces: [{ type: "HBM", size: 8 }],
  };
  const remove = registerBackend({
    name: "fpga",
    recognises: ({ type }) => type === card.type,
    discover: () => [card],
  });
  assert.throws(() => registerBackend({ name: "fpga", recognises() {}, discover() {} }), /already a back end/);
  const merged = (await topologyManager("fpga").queryTopology()).merge(deserializeTopology(sample("hicr.json")));
  assert.equal(typesOf(topologyManager("fpga").deserializeTopology(merged.toHicr())), [card.type]);
  assert.ok(typesOf(await queryTopology()).includes(card.type));
  remove();
  assert.throws(() => topologyManager("fpga"), /unknown back end "fpga"/);
});

test("damaged JSON is refused with the cause", () => {
  assert.throws(
    () => deserializeTopology('{"Devices": [{"Type": "x", "Memory Spaces": [{"Type": "RAM"}]}]}'),
    /no size in bytes/,
  );
  assert.throws(() => deserializeTopology('{"Devices": ['), /cut off/);
  assert.throws(() => deserializeTopology({ format: "hopscope-topology", version: 2 }), /version 2/);
});

test.run();
