import { test } from "uvu";
import * as assert from "uvu/assert";
import { assertRefused, factsOf, partOf, pick, sample } from "../support/formats.js";

const NVIDIA = sample("nvidia-smi.txt").replaceAll("\x1b[4m", "").replaceAll("\x1b[0m", "");
const NPU = sample("npu-smi.txt");
const words = ({ pairs }) => pairs.map(({ from, to, word }) => `${from} ${to} ${word}`);
const firstLines = (text, count) => `${text.split("\n").slice(0, count).join("\n")}\n`;

test("nvidia-smi gives each cell, the affinities and the NICs' names", () => {
  const facts = factsOf(NVIDIA);
  assert.equal(words(facts), [
    ...["GPU0 GPU1 NV12", "GPU0 GPU2 SYS", "GPU1 GPU2 SYS", "GPU0 NIC0 PIX", "GPU1 NIC0 PXB", "GPU2 NIC0 SYS"],
    ...["GPU0 NIC1 SYS", "GPU1 NIC1 SYS", "GPU2 NIC1 NODE", "NIC0 NIC1 SYS"],
  ]);
  assert.equal(pick(partOf(facts, "GPU2"), "cpus", "numa", "indices"), {
    cpus: "16-31,48-63",
    numa: 1,
    indices: { nvml: 2 },
  });
  assert.equal(partOf(facts, "NIC1").interfaces, [{ type: "rdma", name: "mlx5_bond_0" }]);
  assert.is(facts.lists, "some");
});

test("the old layout has NICs by name, SOC and one affinity column, and its header may be glued", () => {
  const facts = factsOf(
    "\tGPU0GPU1mlx5_1\tCPU Affinity\nGPU0\t X \tSOC\tPHB\t0-7\nGPU1\tSOC\t X \tSOC\t8-15\nmlx5_1\tPHB\tSOC\t X \n",
  );
  assert.equal(words(facts), ["GPU0 GPU1 SOC", "GPU0 mlx5_1 PHB", "GPU1 mlx5_1 SOC"]);
  assert.equal(pick(partOf(facts, "GPU1"), "cpus", "numa"), { cpus: "8-15", numa: undefined });
});

test("a list of NUMA nodes names the CPU's only when the GPU's memory is a node", () => {
  const numa = (columns) =>
    factsOf(`GPU0 CPU Affinity NUMA Affinity GPU NUMA ID\nGPU0 X 0-71 ${columns}\n`).parts[0].numa;
  assert.is(numa("1,19-25 18"), 1);
  assert.is(numa("0-1 N/A"), undefined);
  assert.is(numa("N/A N/A"), undefined);
});

test("a blank affinity column is not filled from the next", () => {
  const facts = factsOf(NVIDIA.replace("0-15,32-47\t0", "\t0"));
  assert.equal(pick(partOf(facts, "GPU0"), "cpus", "numa"), { cpus: undefined, numa: undefined });
  assert.match(facts.notices[0], "affinity is unknown");
});

test("other letter case, double spacing and a Markdown table read the same", () => {
  const [header, ...rows] = firstLines(NPU, 5).trim().split("\n");
  const piped = (line) => `| ${line.replace(/ {2,}/g, " | ")} |`;
  const table = [piped(`  ${header}`), "|---|---|", ...rows.map(piped)].join("\n");
  for (const text of [NPU.toLowerCase(), NPU.replaceAll("\n", "\n\n"), table])
    assert.equal(factsOf(text), factsOf(NPU));
});

test("npu-smi keeps its own words and numbers", () => {
  const facts = factsOf(NPU);
  assert.equal(words(facts), [
    "NPU0 NPU1 HCCS",
    "NPU0 NPU4 PIX",
    "NPU1 NPU4 PHB",
    "NPU0 NPU5 SYS",
    "NPU1 NPU5 NA",
    "NPU4 NPU5 HCCS_SW",
  ]);
  assert.is(facts.pairs[0].dialect, "ascend");
  assert.equal(pick(partOf(facts, "NPU5"), "kind", "indices", "cpus"), {
    kind: "npu",
    indices: { aclPhysical: 5 },
    cpus: "24-47",
  });
  assert.equal(words(factsOf("  Phy-ID0 Phy-ID1\nPhy-ID0 X XLink_SW\nPhy-ID1 XLink_SW X\n")), [
    "Phy-ID0 Phy-ID1 XLink_SW",
  ]);
});

test("a peer-access table beside the matrix is a source of its own", () => {
  const peers = " \tGPU0\tGPU1\t\n GPU0\tX\tOK\t\n GPU1\tOK\tX\t\n\n";
  assert.equal(factsOf(peers + NVIDIA), factsOf(NVIDIA));
  assert.equal(words(factsOf(peers)), ["GPU0 GPU1 undefined"]);
});

test("a cut-off or damaged matrix loses only the cells that nothing else gives, and says where", () => {
  const whole = words(factsOf(NVIDIA));
  for (const [text, lost, notice] of [
    [firstLines(NVIDIA, 4), ["NIC0 NIC1 SYS"], /line 4: the matrix is cut off.*NIC0, NIC1/],
    [NVIDIA.slice(0, NVIDIA.indexOf("NODE\tSYS\t X ")), [], /line 6: the row of NIC1 is damaged/],
    [NVIDIA.slice(0, NVIDIA.indexOf("  NIC1:")), [], /no name for NIC1/],
    [NVIDIA.slice(NVIDIA.indexOf("\n") + 1), [], /line 1: .*no header/],
    [NVIDIA.replace(/^GPU1.*\n/m, ""), [], /no row for GPU1/],
    [NVIDIA.replace("NV12", "NV1"), ["GPU0 GPU1 NV12"], /GPU0-GPU1 \(NV1 and NV12\)/],
    [NVIDIA.replace("PXB", "PBX"), [], /line 3: the row of GPU1 is damaged/],
    [NVIDIA.replace("\tPXB", ""), [], /line 3: the row of GPU1 is damaged/],
  ]) {
    assert.equal(
      words(factsOf(text)),
      whole.filter((word) => !lost.includes(word)),
      `${notice}`,
    );
    assert.match(factsOf(text).notices.join(), notice);
  }
  assert.is(
    factsOf(NPU.replace(/(NPU4 .*?)(HCCS_SW)/, "$1\nHCCS PIX PBX $2")).parts.length,
    4,
    "the rest of a row is no device",
  );
  for (const length of [0, 4])
    assert.is(factsOf(NPU.slice(0, NPU.indexOf("24-47") + length)).parts.at(-1).cpus, undefined);
  assertRefused(NVIDIA.split("\n")[1], /line 1: no row of the matrix fits/);
});

test.run();
