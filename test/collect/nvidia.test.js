// The real collector and readers, against C libraries that play NVML and the CUDA driver.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { describe, matrix, path } from "../../host/api/index.js";
import { hopscope, scratch } from "../support/cli.js";
import { linksOf, square } from "../support/matrices.js";
import { SHARED, shared, testNeeding } from "../support/needs.js";
import { compiler, nvidiaHeaders, snapshotFileOf, snapshotOf } from "../support/play.js";
import { directLinkServer, nvswitchServer, RACK_CLUSTER, rackTray } from "../support/played-machines.js";

const gpusOf = (snapshot) => describe(snapshot).nodes.filter(({ kind }) => kind === "gpu");
const attributeOf = ({ attributes }, name) => attributes.find((one) => one.name === name);
const cliqueIds = ({ fabric }) => fabric.cliques.map(({ id }) => id);

testNeeding([compiler, shared], "played machines give the matrices that nvidia-smi printed on real ones", async () => {
  for (const [file, machine] of [
    ["hgx-8gpu-nv18-10nic.txt", nvswitchServer()],
    ["gb200-4gpu.txt", rackTray()],
  ]) {
    const printed = readFileSync(join(SHARED, "corpus/nvidia-smi", file), "utf8");
    assert.equal(matrix(await snapshotOf(machine)).link, linksOf(printed, machine.gpus.length), file);
  }
});

testNeeding([compiler], "every age of driver gives NV18, and the PCIe class beneath it", async () => {
  for (const driver of [1, 2, 3, 4, 5]) {
    const { link, pcie } = matrix(await snapshotOf(nvswitchServer({ driver })));
    assert.equal(
      link,
      square(8, () => "NV18"),
      `driver ${driver}`,
    );
    assert.equal(
      pcie,
      square(8, (a, b) => (a >> 2 === b >> 2 ? "NODE" : "SYS")),
      `driver ${driver}`,
    );
  }
});

testNeeding([compiler], "links to a processor are not counted between GPUs", async () => {
  const { link } = matrix(await snapshotOf(directLinkServer({ driver: 1 })));
  assert.equal(
    link,
    square(4, (a, b) => (a >> 1 === b >> 1 ? "NV2" : "SYS")),
  );
});

testNeeding([compiler, nvidiaHeaders], "NVIDIA's headers and our own declarations give the same answers", async () => {
  const [real, ours] = [await snapshotOf(rackTray()), await snapshotOf(rackTray(), { realHeaders: false })];
  assert.equal(
    real.sources.map(({ data }) => data),
    ours.sources.map(({ data }) => data),
  );
});

testNeeding([compiler], "one GPU has all its names, also when CUDA numbers it otherwise", async () => {
  const machine = nvswitchServer();
  const gpus = gpusOf(await snapshotOf(machine, { env: { CUDA_VISIBLE_DEVICES: "5,2" } }));
  assert.equal(
    gpus.map(({ address, serials, indices }) => [address, serials.uuid, serials.board, indices.nvml, indices.minor]),
    machine.gpus.map(({ address, uuid, serial, minor }, index) => [address, uuid, serial, index, minor]),
  );
  assert.equal(gpus.map(({ indices }) => indices.cuda ?? "-").join(""), "--1--0--");
});

testNeeding([compiler], "show prints each GPU's cluster and four cliques, as text and JSON", async () => {
  const file = await snapshotFileOf(rackTray({ cliques: [32766, 4107, 4108, 4109] }));
  const gpus = hopscope(["show", file, "--format", "json"])
    .json()
    .nodes.filter(({ kind }) => kind === "gpu");
  assert.equal(
    gpus.map((gpu) => [gpu.fabric.via, gpu.fabric.cluster, cliqueIds(gpu)]),
    Array(4).fill(["cuda", RACK_CLUSTER, [32766, 4107, 4108, 4109]]),
  );
  const { stdout } = hopscope(["show", file]);
  for (const part of [RACK_CLUSTER, 32766, 4107, 4108, 4109]) {
    assert.ok(stdout.match(new RegExp(`\\b${part}\\b`, "g"))?.length >= 4, `${part} in\n${stdout}`);
  }
});

testNeeding([compiler], "without CUDA's clique calls, NVML's answer is used and named", async () => {
  for (const driver of [2, 3, 4]) {
    const [gpu] = gpusOf(await snapshotOf(rackTray({ driver })));
    assert.equal(
      [gpu.fabric.via, gpu.fabric.cluster, cliqueIds(gpu)],
      ["nvml", RACK_CLUSTER, [32766, null, null, null]],
    );
    assert.match(attributeOf(gpu, "Cliques from CUDA").note, "not supported by this version");
  }
  assert.is(gpusOf(await snapshotOf(rackTray({ driver: 1 })))[0].fabric, null);
});

testNeeding([compiler], "each documented error of the clique calls is named", async () => {
  const errors = {
    1: "invalid value",
    3: "not initialised",
    4: "deinitialised",
    800: "not permitted",
    801: "not supported",
  };
  const calls = ["cuDeviceGetFabricClusterUuid", "cuDeviceGetCliqueCount", "cuDeviceGetCliqueInfo"];
  for (const [code, words] of Object.entries(errors)) {
    const faults = Object.fromEntries(calls.map((name, gpu) => [`${name}.${gpu}`, code]));
    const gpus = gpusOf(await snapshotOf(rackTray({ faults })));
    assert.equal(
      gpus.map(({ fabric }) => fabric.via),
      ["nvml", "nvml", "nvml", "cuda"],
    );
    for (const gpu of gpus.slice(0, 3)) assert.match(attributeOf(gpu, "Cliques from CUDA").note, words);
  }
});

testNeeding(
  [compiler],
  "the count of cliques is the one that comes back, and a new layout is not guessed at",
  async () => {
    const fromCuda = (extra) => snapshotOf({ ...rackTray(), kinds: ["cuda"], ...extra });
    assert.equal(cliqueIds(gpusOf(await fromCuda({ cliquesOverstated: 2 }))[0]), [32766, 7, 8, 9]);
    const wider = await fromCuda({ cliqueStride: 2 });
    assert.is(gpusOf(wider)[0].fabric, null);
    assert.match(describe(wider).notices.join(), "layout that this release does not know");
  },
);

testNeeding([compiler], "NVML's details are read from the right bytes", async () => {
  const machine = rackTray({ tray: 11 });
  machine.gpus[2].links[4].state = 0;
  machine.gpus[2].links[5].state = 2;
  const gpu = gpusOf(await snapshotOf(machine))[2];
  assert.equal([gpu.nvlinks, gpu.cpus, gpu.memoryBytes], [{ total: 18, active: 17 }, "72-143", 186 * 2 ** 30]);
  assert.equal([gpu.link.generation, gpu.link.width], [5, 16]);
  const expected = {
    "Chassis serial number": "1821325191344",
    "Chassis slot": 21,
    "Tray index": 11,
    "Module id": 4,
    "C2C links": 5,
    "NVLinks down": "4",
    "NVLink version": "5",
    "MIG mode": "off",
    "Memory affinity": "1,19-25,27-33",
    "VBIOS version": "96.00.99.00.01",
  };
  for (const [name, value] of Object.entries(expected)) assert.is(attributeOf(gpu, name)?.value, value, name);
});

testNeeding([compiler], "a GPU that has fallen off the bus is reported as that", async () => {
  for (const how of ["lost", "lostAfterHandle"]) {
    const machine = nvswitchServer();
    machine.gpus[3][how] = true;
    const snapshot = await snapshotOf(machine);
    const lost = gpusOf(snapshot).filter(({ notes }) => notes.join().includes("fallen off the bus"));
    assert.equal([gpusOf(snapshot).length, lost.map(({ indices }) => indices.nvml)], [8, [3]], how);
    assert.match(matrix(snapshot).notices.join(), "GPU 3: the GPU has fallen off the bus");
  }
});

testNeeding([compiler], "a MIG instance is its GPU, and its UUID is not the GPU's serial", async () => {
  const machine = nvswitchServer();
  machine.gpus[0].migUuid = "11111111-2222-3333-4444-555555555555";
  const gpus = gpusOf(await snapshotOf(machine));
  assert.equal([gpus.length, gpus[0].serials.uuid], [8, machine.gpus[0].uuid]);
  assert.is(attributeOf(gpus[0], "MIG instance").value, `MIG-${machine.gpus[0].migUuid}`);
});

testNeeding([compiler], "CUDA is kept from MPS, wherever its daemon listens", async () => {
  for (const env of [{}, { CUDA_MPS_PIPE_DIRECTORY: scratch() }]) {
    const { sources } = await snapshotOf({ ...rackTray(), kinds: ["cuda"], mpsAtDefault: true }, { env });
    assert.is(sources[0].status, "ok", sources[0].reason);
  }
});

testNeeding([compiler], "each level of nvmlGpuTopologyLevel_t has nvidia-smi's word", async () => {
  const machine = { ...nvswitchServer(), kinds: ["nvml"] };
  const words = ["PIX", "PXB", "PHB", "NODE", "SYS"];
  for (const [at, word] of words.entries())
    machine.gpus[0].ancestors[at + 1] = machine.gpus[at + 1].ancestors[0] = word;
  assert.equal(matrix(await snapshotOf(machine)).pcie[0].slice(1, 6), words);
});

testNeeding([compiler], "a link whose speed is not given has its version's, if that is known", async () => {
  // A P100's link carries 20 GB/s each way.
  assert.is(path(await snapshotOf(directLinkServer({ driver: 1 })), "GPU0", "GPU1").fabricBandwidth, 40_000);
  const machine = rackTray();
  for (const gpu of machine.gpus) gpu.linkVersion = 8;
  assert.is(attributeOf(gpusOf(await snapshotOf(machine))[0], "NVLink version").value, "6");
});

test.run();
