import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { open, selftest } from "../../host/api/index.js";
import { hopscope, scratch } from "../support/cli.js";
import { BASE, baseText, openFile } from "../support/formats.js";
import { collectAmdGpus, XGMI } from "../support/kfd-tree.js";
import { SHARED, shared, testNeeding } from "../support/needs.js";
import { compiler, play, snapshotOf } from "../support/play.js";
import { box16Server, nvswitchServer } from "../support/played-machines.js";

const beside = (snapshot, ...texts) => ({
  ...snapshot,
  sources: [...snapshot.sources, ...texts.flatMap((text) => open(text).sources)],
});
const differences = ({ disagreements }) =>
  disagreements.map(({ topic, subject, theirs, ours }) => `${topic}, ${subject}: ${theirs}, ${ours}`);
const MOCK = join(SHARED, "machines/nvml-mock");

testNeeding([shared], "the real nvidia-smi agrees with what was collected from NVIDIA's mock of NVML", () => {
  for (const name of ["a100", "gb200", "h100", "t4"]) {
    const [snapshot, topo] = [
      openFile(join(MOCK, name, "snapshot.json")),
      readFileSync(join(MOCK, name, "topo.txt"), "utf8"),
    ];
    const report = selftest(beside(snapshot, topo));
    const count = topo.match(/^GPU\d/gm).length;
    assert.equal([report.result, differences(report)], ["agreed", []], name);
    assert.equal([report.tools[0].agreed.devices, report.tools[0].agreed.links], [count, (count * (count - 1)) / 2]);
    const others = ["list", "table", "p2p", ...(name === "t4" ? [] : ["nvlink"])];
    const rest = selftest(
      beside(snapshot, ...others.map((file) => readFileSync(join(MOCK, name, `${file}.txt`), "utf8"))),
    );
    assert.equal([differences(rest), rest.tools.map(({ agreed }) => agreed.devices)], [[], others.map(() => count)]);
    // GPU0's row comes before GPU1's, and each holds the pair once.
    const changed = topo.replace(/^(GPU0\s+X\s+)\w+/m, "$1NV2").replace(/^(GPU1\s+)\w+/m, "$1NV2");
    assert.match(differences(selftest(beside(snapshot, changed))).join(), /^links, GPU0 to GPU1: NV2, \w+$/);
  }
});

test("lspci agrees with sysfs of the same boot, and not once a value differs", () => {
  const [snapshot, listing] = [openFile(join(BASE, "sysfs.tar.gz")), baseText("lspci-vvv.txt")];
  const report = selftest(beside(snapshot, listing));
  assert.equal([report.result, differences(report)], ["agreed", []]);
  for (const topic of ["devices", "addresses", "parents", "classes", "switch counts"])
    assert.ok(report.tools[0].agreed[topic] > 5, topic);
  assert.match(
    differences(selftest(beside(snapshot, listing.replace("NUMA node: 1", "NUMA node: 0")))).join(),
    "NUMA nodes",
  );
});

testNeeding([compiler, shared], "npu-smi's matrix of a real machine agrees with the played one", async () => {
  const printed = readFileSync(join(SHARED, "corpus/npu-smi/a2-box16-16npu.txt"), "utf8");
  const report = selftest(beside(await snapshotOf(box16Server()), printed));
  assert.equal([differences(report), report.tools[0].agreed.links, report.tools[0].agreed.classes], [[], 120, 64]);
});

test("rocm-smi's link types are held to the kernel's", async () => {
  const printed = `==== Link Type between two GPUs ====
       GPU0         GPU1         GPU2
GPU0   0            XGMI         PCIE
GPU1   XGMI         0            PCIE
GPU2   PCIE         PCIE         0
`;
  const compared = async (...links) => selftest(beside(await collectAmdGpus(links), printed));
  const report = await compared([1, 2, XGMI]);
  assert.equal([report.result, report.tools[0].agreed.devices, report.tools[0].agreed.links], ["agreed", 3, 3]);
  assert.equal(differences(await compared([1, 2, XGMI], [1, 3, XGMI])), ["links, GPU0 to GPU2: PCIe, XGMI"]);
});

function topoOf(count, changed) {
  const labels = Array.from({ length: count }, (_, at) => `GPU${at}`);
  const word = (a, b) => (a === b ? " X " : changed && a + b === 1 ? changed : "NV18");
  const rows = labels.map((label, a) => [
    label,
    ...labels.map((_, b) => word(a, b)),
    a < 4 ? "0-63,128-191" : "64-127,192-255",
  ]);
  return [["", ...labels, "CPU Affinity"], ...rows].map((row) => `${row.join("\t")}\n`).join("");
}

/** With nothing on the path but an nvidia-smi that does this for `topo -m`. */
function withTool(body, machine, ...args) {
  const PATH = scratch();
  if (body)
    writeFileSync(join(PATH, "nvidia-smi"), `#!/bin/sh\n[ "$*" = "topo -m" ] || exit 3\n${body}\n`, { mode: 0o755 });
  return hopscope(["selftest", ...play(machine).flags, ...args], { env: { PATH } });
}
const printing = (text) => `printf '${text}'`;

testNeeding(
  [compiler],
  "it says what agreed, and fails on one changed cell, a missing GPU or a library that fails",
  () => {
    const agreeing = withTool(printing(topoOf(8)), nvswitchServer());
    assert.is(agreeing.status, 0, agreeing.stdout + agreeing.stderr);
    assert.match(agreeing.stdout, /nvidia-smi topo -m +devices 8,.*links 28/s);
    assert.match(agreeing.stderr, "nvidia-smi -L: it ended with code 3");
    const found = (text, machine = nvswitchServer()) => {
      const { status, json } = withTool(printing(text), machine, "--format", "json");
      return [status, differences(json())[0], json().disagreements.length];
    };
    assert.equal(found(topoOf(8, "NV12")), [1, "links, GPU0 to GPU1: NV12, NV18", 1]);
    assert.equal(found(topoOf(8, "SYS")).slice(0, 2), [1, "links, GPU0 to GPU1: PCIe, NV18"]);
    assert.equal(found(topoOf(7)), [1, "devices, GPU7: not listed, listed", 1]);
    const broken = nvswitchServer({ faults: { nvmlInit_v2: 9, cuInit: 100 } });
    assert.equal(found(topoOf(8), broken), [1, "devices, GPU0: listed, not listed", 8]);
  },
);

testNeeding([compiler], "with no tool, or one that hangs, nothing is compared", () => {
  assert.is(withTool(undefined, nvswitchServer()).status, 2);
  const { status, stderr } = withTool("exec /bin/sleep 60", nvswitchServer(), "--timeout", "2");
  assert.equal([status, stderr.includes("nvidia-smi topo -m: no answer within 2 s")], [2, true]);
});

testNeeding([compiler], "-o writes one redacted file that gives the same result", () => {
  const [machine, file] = [nvswitchServer(), join(scratch(), "selftest.json")];
  assert.is(withTool(printing(topoOf(8, "NV12")), machine, "-o", file).status, 1);
  const saved = readFileSync(file, "utf8");
  assert.not(machine.gpus.some(({ uuid, serial }) => saved.includes(uuid) || saved.includes(serial)));
  const again = hopscope(["selftest", file, "--format", "json"]);
  assert.equal([again.status, differences(again.json())], [1, ["links, GPU0 to GPU1: NV12, NV18"]]);
});

test.run();
