import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { nodeEvidence } from "../../host/analysis/evidence/index.js";
import { analyze, check, matrix, open, openAll, redact, serializeSnapshot } from "../../host/api/index.js";
import { FIXTURES, factsOf, openFile, PASTES, pick, sample } from "../support/formats.js";
import { SHARED, shared, testNeeding } from "../support/needs.js";
import { verdicts } from "../support/verdicts.js";

const matrixOf = (name) => matrix(open(sample(name)));
const rules = (input) => check(open(input)).findings.map(({ rule }) => rule);

for (const name of readdirSync(join(FIXTURES, "formats"))) {
  test(`${name} reads the same however it was pasted, has evidence, and keeps no secret`, () => {
    const snapshot = open(sample(name));
    for (const [how, paste] of Object.entries(PASTES))
      assert.equal(verdicts(open(paste(sample(name)))), verdicts(snapshot), how);
    for (const node of analyze(snapshot).devices)
      assert.ok(
        nodeEvidence(node).facts.some(({ evidence }) => evidence.length > 0),
        node.label,
      );
    assert.not.match(serializeSnapshot(redact(snapshot)), /5ec2e7|secret|10\.77\.66/i);
  });
}

test("a report's body gives product names, and NUMA nodes from its CPUs", () => {
  const { devices, link } = matrixOf("report-body.txt");
  assert.equal(
    devices.map(({ name, numa }) => [name, numa]),
    [
      ["NVIDIA A100 80GB PCIe", 0],
      ["NVIDIA A100 80GB PCIe", 1],
    ],
  );
  assert.is(link[0][1], "NV12");
  // SGLang's numbers are CUDA's, so they name a matrix's GPUs only where they are all there.
  const withCuda = (numbers) =>
    matrix(open(`GPU ${numbers}: NVIDIA H20\nGPU ${numbers} Compute Capability: 9.0\n${sample("nvidia-smi.txt")}`))
      .devices.filter(({ kind }) => kind === "gpu")
      .map(({ name }) => name === "NVIDIA H20");
  assert.equal(
    [withCuda("0,1,2"), withCuda("0")],
    [
      [true, true, true],
      [false, false, false],
    ],
  );
});

test("numactl gives CPUs, memory and distances, unless it is cut off", () => {
  assert.equal(factsOf(sample("numactl.txt")).system.numaNodes[0], {
    id: 0,
    cpus: "0-3,8",
    memoryBytes: 2 ** 30,
    distances: [10, 21],
  });
  assert.is(factsOf(sample("numactl.txt").split("node 1")[0]).system.numaNodes, undefined);
});

test("AMD's four layouts give one matrix", () => {
  for (const name of ["rocm-smi.txt", "rocm-smi.json", "amd-smi.txt", "amd-smi.json"]) {
    const { link, pcie } = matrixOf(name);
    assert.equal([link[0], pcie[0][2]], [["X", "XGMI", "PCIE", "PCIE"], "SYS"], name);
  }
  assert.equal(
    matrixOf("rocm-smi.txt").devices.map(({ numa }) => numa),
    [0, 0, 1, 1],
  );
  assert.equal(
    factsOf(sample("amd-smi.txt"))
      .pairs.slice(0, 2)
      .map(({ peerAccess }) => peerAccess),
    [true, false],
  );
  assert.equal(
    rules(
      sample("rocm-smi.txt")
        .replace(/(GPU2 .*)XGMI/, "$1PCIE")
        .replace(/(GPU3 .*)XGMI/, "$1PCIE"),
    ),
    ["xgmi"],
  );
});

test("amd-smi's GPUs cannot share a number", () => {
  assert.throws(() => open("GPU7 0000:df:00.0 32 Gb/s XGMI\nGPU7 0000:ed:00.0 32 Gb/s XGMI\n"), /have one number/);
});

test("Intel's and MetaX's matrices keep their own words", () => {
  const intel = matrixOf("xpu-smi.txt");
  assert.equal([intel.link[0], intel.link[1][2], intel.pcie[1][2]], [["X", "MDF", "XL8"], "NODE", null]);
  const metax = matrixOf("mx-smi.txt");
  assert.equal([metax.link[0], metax.devices[2].numa, metax.devices[2].cpus], [["X", "MX", "SYS"], 1, "8-15"]);
});

test("nvlink -s counts links, and a cut is no fault", () => {
  const text = sample("nvidia-smi-nvlink.txt");
  assert.equal(
    factsOf(text).parts.map(({ nvlinks }) => nvlinks.active),
    [4, 4, 3],
  );
  assert.equal([rules(text), rules(text.slice(0, text.indexOf("\t Link 1: <")))], [["nvlink"], []]);
  assert.equal(factsOf(text).parts[2].nvlinkErrors, { damaged: 2, breaks: 0 });
});

test("the plain table tells a lost GPU from one with an error", () => {
  const text = sample("nvidia-smi-summary.txt");
  assert.equal(pick(factsOf(text).parts[2], "address", "indices", "memoryBytes", "mig"), {
    address: "0000:a1:00.0",
    indices: { nvml: 2 },
    memoryBytes: 80 * 2 ** 30,
    mig: false,
  });
  assert.equal(rules(text), []);
  assert.equal(rules(text.replace("31C", "ERR!")), ["tool-error"]);
  assert.equal(rules(text.replace("1MiB /  81920MiB", "GPU is lost")), ["device-lost"]);
  assert.equal(rules("Unable to determine the device handle for GPU2: 0000:41:00.0: Unknown Error\n"), ["device-lost"]);
});

test("the peer table says why access is denied, unless it was asked about NVLink", () => {
  const answers = (text) => factsOf(text).pairs.map(({ peerAccess, peerDenial }) => [peerAccess, peerDenial]);
  assert.equal(answers(sample("nvidia-smi-p2p.txt")), [
    [true, undefined],
    [false, "chipset"],
    [false, "setting"],
  ]);
  assert.equal(answers(sample("nvidia-smi-p2p.txt").replace("p2p r", "p2p n")), [[true, undefined]]);
});

test("npu-smi gives addresses, health and HCCS lanes", () => {
  assert.equal(
    matrixOf("npu-smi-info.txt")
      .devices.map(({ label, address }) => `${label} ${address}`)
      .sort(),
    ["NPU0 0000:c1:00.0", "NPU1 0000:01:00.0"],
  );
  assert.equal(rules(sample("npu-smi-info.txt")), ["npu-health"]);
  assert.equal(factsOf(sample("npu-smi-hccs.txt")).parts[1].npu, { hccsHealthy: false, hccsLanes: [4, 2, 4] });
  assert.ok(rules(sample("npu-smi-hccs.txt")).includes("hccs-lanes"));
});

test("ibstat's ports reach the NICs that a matrix names", () => {
  const { devices } = analyze(open(sample("nvidia-smi.txt").replace("mlx5_bond_0", "mlx5_1") + sample("ibstat.txt")));
  const nics = devices.filter(({ kind }) => kind === "nic");
  assert.equal(
    nics.map(({ label, part }) => [label, part.interfaces[0].ports[0].state]),
    [
      ["NIC0", "ACTIVE"],
      ["NIC1", "DOWN"],
    ],
  );
});

test("an NCCL log gives its graph, and how each GPU talked", () => {
  const text = sample("nccl-log.txt");
  const { devices, link } = matrix(open(text));
  assert.equal(
    devices.map(({ address, numa, interfaces }) => [address, numa, ...interfaces]),
    [
      ["0000:23:00.0", 0],
      ["0000:a1:00.0", 1],
      ["0000:24:00.0", 0, "mlx5_0"],
    ],
  );
  assert.equal(link[0], ["X", "NV12", "PIX"]);
  const net = { via: "net", network: "ib", nic: "mlx5_0", nicNumber: 0 };
  assert.equal(factsOf(text).job, {
    network: { name: "IB", type: "ib" },
    transports: [
      { local: "0000:23:00.0", peer: "0000:a1:00.0", via: "p2p" },
      { local: "0000:a1:00.0", ...net, gpuDirect: false },
      { local: "0000:23:00.0", ...net, gpuDirect: true },
    ],
  });
  assert.equal(
    [rules(text), rules(text.replace("NVL[240.0]", "NVL[20.0]")), rules(text.replaceAll("NET/IB/", "NET/Socket/"))],
    [["nccl-transport"], ["nvlink", "nccl-transport"], ["nccl-socket"]],
  );
  assert.equal(matrix(open(text.replace(/ +/g, " "))).switches[0], [0, null, null]);
});

test("a log of several hosts gives each, however their lines are mixed", () => {
  const lines = sample("nccl-log.txt").split("\n");
  const mixed = lines
    .flatMap((line) => [line, line.replace("secret-a", "secret-b").replaceAll("a1000", "c1000")])
    .join("\n");
  const told = (snapshot) => [snapshot.host, matrix(snapshot).devices[1].address];
  assert.equal(openAll(mixed).map(told), [
    ["secret-a", "0000:a1:00.0"],
    ["secret-b", "0000:c1:00.0"],
  ]);
  assert.match(matrix(open(mixed)).notices.join(), "covers 2 hosts");
  assert.throws(() => open(mixed, "log", { choose: "c" }), /no host "c", only secret-a/);
});

/** Accelerators, and the rules that fault, as samples/SOURCES.tsv describes each. */
const REAL = {
  "amd/mi100-rocm571.json": [6],
  "amd/mi100-rocm602.json": [4],
  "amd/doc-old.amd-smi-topology.json": [2],
  "amd/mi100x8.showtopo.txt": [8],
  "amd/mi250x.showtopo.txt": [8],
  "amd/mi300-tpx-error.showtopo.txt": [12],
  "amd/mi300x.amd-smi-topology.txt": [8],
  "amd/mi300x.amd-smi-xgmi.txt": [8],
  "bug-report/a6000x2-nvlink-535.log.gz": [2],
  "bug-report/gtx1080ti-x4-384.log.gz": [4],
  "bug-report/rtx2080ti-x4-440.log.gz": [4, "kernel-log"],
  "nccl-log/a100-pcie-x2.log": [2],
  "nccl-log/a100-pcie-x2-one-link.log": [2, "nvlink"],
  "nccl-log/aws-p4d-efa.log": [8],
  "nccl-log/h100x8-shared.log": [4],
  "nccl-log/h200x8-kvm.log": [8],
  "nccl-log/mi100x8-rccl.log": [8],
  "nccl-log/polaris-socket.log": [4, "nccl-socket"],
  "network/a100.ibstat.txt": [0],
  "network/a100-ibpanic.ibstat.txt": [0, "tool-error"],
  "network/h100-some-down.ibstat.txt": [0, "rdma-port"],
  "npu-smi/910b3x8.info.txt": [8],
  "nvidia-smi/a100x8.nvlink-s.txt": [8],
  "nvidia-smi/azure-inforom.table.txt": [8, "tool-error"],
  "nvidia-smi/azure-old.q.txt": [8],
  "nvidia-smi/azure-v100.nvlink-s.txt": [7, "nvlink"],
  "nvidia-smi/geforce-525-err.table.txt": [1, "tool-error"],
  "nvidia-smi/h100sxm-x8.q.txt": [8],
  "nvidia-smi/rtx-4000-sff-ada-v13.q.xml": [1],
  "nvidia-smi/rtx4090x8.q.txt": [8],
  "other/intel-2x2-tiles.xpu-smi-topo.txt": [4],
  "other/metax-x8.mx-smi-topo.txt": [8],
};

testNeeding([shared], "real files give their devices and faults, and no identifier after redaction", () => {
  const IDENTIFIER =
    /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<=GUID: 0x)\w+|(?<=Serial Number +: |<serial>)\d+|\b192\.0\.2\.\d+|[\w-]+(?=:\d+:\d+ \[\d\] NCCL)/gi;
  for (const [name, expected] of Object.entries(REAL)) {
    const snapshot = openFile(join(SHARED, "samples", name));
    const faults = new Set(check(snapshot).findings.flatMap(({ rule, severity }) => (severity === "info" ? [] : rule)));
    assert.equal([matrix(snapshot).devices.filter(({ kind }) => kind !== "nic").length, ...faults], expected, name);
    const redacted = redact(snapshot);
    assert.equal(verdicts(redacted), verdicts(snapshot), name);
    const [text, left] = [
      snapshot.sources.map(({ data }) => data.text).join("\n"),
      serializeSnapshot(redacted).toLowerCase(),
    ];
    assert.equal(
      [...new Set(text.match(IDENTIFIER))].filter((one) => /[^0-]/.test(one) && left.includes(one.toLowerCase())),
      [],
      name,
    );
  }
  const report = readFileSync(join(SHARED, "samples/bug-report/rtx2080ti-x4-440.log.gz"));
  assert.is(check(open(report)).findings[0].address, "0000:03:00.0");
});

test.run();
