// Measured bandwidth: reading it, and blaming what slow pairs share.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, explain, matrix, merge, open, path } from "../../host/api/index.js";
import { allReduceOutput, p2pOutput } from "../support/benchmarks.js";
import { factsOf, openFile, sample } from "../support/formats.js";
import { gpusOf, switchesOf } from "../support/machines/faults.js";
import { referencePair } from "../support/machines/reference.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { topoText } from "../support/matrices.js";
import { SHARED, shared, testNeeding } from "../support/needs.js";
import { seeded } from "../support/random.js";

const SAMPLES = join(SHARED, "samples/bandwidth");
const server = gpuServer({ host: "node001", internals: 0 });
const gpus = gpusOf(server);
/** The matrix tells that no NVLink joins them. */
const wiring = open(topoText(gpus.length, (a, b) => referencePair(gpus[a], gpus[b]).pcie));
const beside = (text) => merge([snapshotOf(server), wiring, open(text)]);
const slowIn = (snapshot, policy) => check(snapshot, { policy }).findings.filter(({ rule }) => rule === "bandwidth");
const blamed = (snapshot) => slowIn(snapshot).map(({ affected }) => affected.map(({ address }) => address).join());
const measuredIn = (name) =>
  factsOf(sample(name)).measurements.map(({ from = "host", to = "host", gigabytes }) => `${from}>${to} ${gigabytes}`);

test("each tool's figures are read as GB/s one way, in their direction", () => {
  assert.equal(measuredIn("p2p-test.txt").slice(0, 3), ["cuda:0>cuda:1 41", "cuda:0>cuda:2 42", "cuda:1>cuda:0 43"]);
  assert.equal(measuredIn("nvbandwidth.txt"), [
    "host>cuda:0 51",
    "host>cuda:1 52",
    "cuda:0>cuda:1 41",
    "cuda:1>cuda:0 42",
  ]);
  assert.equal(measuredIn("bandwidth-test.txt"), ["host>cuda:1 12", "cuda:1>host 13"]);
  const [{ name, ranks, hosts, gigabytes }] = factsOf(sample("nccl-tests.txt")).collectives;
  assert.equal([name, ranks, hosts, gigabytes], ["all_reduce", 6, 2, 37.5]);
});

test("an NVLink's rate is that of its model, whatever the number of links", () => {
  const allowed = (model, word) => {
    const listed = `GPU 0: NVIDIA ${model}\nGPU 1: NVIDIA ${model}\n`;
    const table = "Unidirectional P2P=Enabled Bandwidth Matrix (GB/s)\n D\\D 0 1\n 0 900.00 40.00\n 1 40.00 900.00\n";
    return matrix(merge([open(topoText(2, () => word)), open(listed), open(table)])).allowed[0][1];
  };
  // Half of what NVIDIA's data sheets give for both ways: 200, 200 and 112.5 GB/s.
  assert.equal([allowed("A30", "NV4"), allowed("Quadro GV100", "NV4"), allowed("RTX A6000", "NV4")], [100, 100, 56]);
});

test("matrix and path show what was measured beside what the wiring allows", () => {
  const snapshot = beside(p2pOutput(gpus, (from, to) => 40 + from - to));
  // PCIe 5.0 x16: 32 GT/s on 16 lanes, with 128 of 130 bits for data.
  const allowed = (32 * 16 * 128) / 130 / 8;
  const { measured } = path(snapshot, "GPU0", "GPU3");
  assert.equal([measured.forth, measured.back, Math.round(measured.allowed)], [37, 43, Math.round(allowed)]);
  const report = matrix(snapshot, { devices: "accelerators" });
  assert.equal([report.measured[3][0], Math.round(report.allowed[3][0])], [43, Math.round(allowed)]);
});

test("slow pairs are blamed on the one thing that they share", () => {
  const random = seeded(15);
  const withSlow = (isSlow) =>
    beside(p2pOutput(gpus, (from, to) => (isSlow(from, to) ? 24 : 50) + random.between(0, 20) / 10));
  assert.equal(blamed(withSlow(() => false)), []);
  for (const [at, { address }] of gpus.entries())
    assert.equal(blamed(withSlow((from, to) => from === at || to === at)), [address]);
  for (const [at, { address }] of switchesOf(server).entries())
    assert.equal(blamed(withSlow((from, to) => (from >> 1 === at) !== (to >> 1 === at))), [address]);
  const [sockets, ...others] = slowIn(withSlow((from, to) => referencePair(gpus[from], gpus[to]).pcie === "SYS"));
  assert.equal([sockets.severity, /between the sockets/.test(sockets.message), others], ["warning", true, []]);
});

test("a policy sets the floors", () => {
  const snapshot = beside(p2pOutput(gpus, () => 40));
  const withFloor = (pcie) => slowIn(snapshot, { version: 1, floors: { pcie } }).length;
  assert.equal([slowIn(snapshot).length, withFloor(0.6), withFloor(0.7)], [0, 0, 1]);
});

test("an nccl-tests run across hosts is held to the ports, unless its messages were small", () => {
  // Eight ports of 400 Gb/s carry 400 GB/s, but with no NVLink the ring crosses PCIe.
  const run = (devices, rate, bytes) =>
    beside(allReduceOutput(devices, rate, { hosts: ["node001", "node002"], bytes }));
  assert.match(explain(run(gpus, 50)).measured[0], /limit is PCIe between .* 63 GB\/s.* came near/);
  const one = gpus.slice(0, 1);
  assert.match(
    explain(run(one, 47)).measured[0],
    /limit is the network \(1 port, 400 Gb\/s in all\), at 50 GB\/s.* 94%/,
  );
  assert.equal(
    [run(one, 47), run(one, 11), run(one, 11, 2 ** 20)].map((each) => slowIn(each).length),
    [0, 1, 0],
  );
});

testNeeding([shared], "of the real samples only the slow machine is told", () => {
  const told = readdirSync(SAMPLES).filter((name) => check(openFile(join(SAMPLES, name))).findings.length > 0);
  assert.equal(told, ["gtx1070x7.p2p.txt"]);
});

testNeeding([shared], "halving one GPU's row and column of a real sample blames that GPU alone", () => {
  const names = [
    "a100x8.p2p",
    "a100x8.nvbandwidth",
    "azure-h100x8.nvbandwidth",
    "esc8000a-e12.p2p",
    "gb200x4.p2p",
    "h100x8.p2p",
    "turin-6gpu.p2p",
  ];
  for (const name of names) {
    for (const victim of [0, 2, 3]) {
      const halved = readFileSync(join(SAMPLES, `${name}.txt`), "utf8").replace(
        /^[ \t]*(\d+)((?:[ \t]+(?:\d+\.\d+|N\/A))+)[ \t]*$/gm,
        (_, row, cells) =>
          `${row} ${cells
            .trim()
            .split(/\s+/)
            .map((cell, column) =>
              cell !== "N/A" && (column === victim || Number(row) === victim) ? (cell / 2).toFixed(2) : cell,
            )
            .join(" ")}`,
      );
      const labels = slowIn(open(halved)).map(({ affected }) => affected.map(({ label }) => label));
      assert.equal(labels, [[`GPU${victim}`]], name);
    }
  }
});

test.run();
