import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeBits } from "../../host/analysis/evidence/bits.js";
import { nodeEvidence } from "../../host/analysis/evidence/index.js";
import { analyze, evidence } from "../../host/api/index.js";
import { ACL_TOPOLOGY } from "../../host/sources/acl/index.js";
import { BASE, baseText, FIXTURES, openFile } from "../support/formats.js";
import { devicesOf } from "../support/machines/parts.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { testNeeding } from "../support/needs.js";
import * as played from "../support/play.js";
import { a3Server, rackTray } from "../support/played-machines.js";

const recordsOf = (report, name) => report.facts.find((fact) => fact.name === name).evidence;
const fieldsOf = ({ bits }) => Object.fromEntries(bits.map(({ name, meaning }) => [name, meaning]));
const setBits = ({ bits }) => bits.filter(({ meaning }) => meaning === "set").map(({ name }) => name);

test("a link rests on the files and registers of both its ends", () => {
  const machine = gpuServer();
  const gpu = devicesOf(machine, "gpu")[3];
  gpu.link = { speed: 3, width: 4 };
  gpu.acs = 0x1d;
  const report = evidence(snapshotOf(machine), gpu.address);
  const link = recordsOf(report, "PCIe link");
  assert.is(link.find(({ location }) => location.endsWith(`${gpu.address}/current_link_width`)).raw, "4");
  const registers = link.filter(({ bits }) => bits);
  assert.equal(
    registers.map(({ raw }) => raw),
    ["0x0043", "0x0043"],
  );
  assert.match(registers[1].location, gpu.parent.address);
  assert.equal([fieldsOf(registers[0]).speed, fieldsOf(registers[0]).width], ["8 GT/s", "x4"]);
  assert.equal(setBits(recordsOf(report, "ACS control")[0]), [
    "source validation",
    "peer request redirect",
    "peer completion redirect",
    "upstream forwarding",
  ]);
  assert.is(fieldsOf(recordsOf(report, "Slot").find(({ bits }) => bits))["slot number"], "4");
});

test("registers decode as lspci decodes them", () => {
  const machine = analyze(openFile(join(BASE, "sysfs.tar.gz")));
  const blocks = baseText("lspci-vvv.txt")
    .split("\n\n")
    .filter((block) => /SltCap:/.test(block));
  assert.ok(blocks.length > 5);
  for (const block of blocks) {
    const { facts, other } = nodeEvidence(machine.nodes.find(({ address }) => address.endsWith(block.split(" ")[0])));
    const own = (name) =>
      fieldsOf(
        [...facts.flatMap((fact) => fact.evidence), ...other].find(
          ({ location }) => location.startsWith("config") && location.endsWith(name),
        ),
      );
    const slot = own("Slot Capabilities");
    assert.is(slot["slot number"], /Slot #(\d+)/.exec(block)[1]);
    for (const [ours, theirs] of [
      ["hot plug", "HotPlug"],
      ["surprise removal", "Surprise"],
      ["latch sensor", "MRL"],
      ["attention button", "AttnBtn"],
    ]) {
      assert.is(slot[ours], /SltCap:.*/.exec(block)[0].includes(`${theirs}+`) ? "set" : "clear");
    }
    assert.is(own("Link Capabilities")["port number"], /Port #(\d+)/.exec(block)[1]);
    assert.is(own("Link Status")["link active"], block.includes("DLActive+") ? "set" : "clear");
  }
});

test("each record of an imported file is on the line that it names", () => {
  const files = [
    ...["lspci-vvv.txt", "lspci-tv.txt", "lstopo.xml"].map((name) => join(BASE, name)),
    ...["nccl-dump.xml", "nvidia-smi.txt"].map((name) => join(FIXTURES, "formats", name)),
  ];
  for (const file of files) {
    const lines = readFileSync(file, "utf8").split("\n");
    for (const node of analyze(openFile(file)).nodes.filter((one) => one.isEndpoint && one.matters)) {
      const { facts, other } = nodeEvidence(node);
      const records = [...facts.flatMap((fact) => fact.evidence), ...other];
      assert.ok(records.length > 0, `${file} ${node.label}`);
      for (const { location, raw } of records)
        assert.match(lines[/line (\d+)/.exec(location)[1] - 1], raw.split(/\s/)[0], `${file} ${location}`);
    }
  }
});

test("a Windows device rests on its own entry", () => {
  const machine = analyze(openFile(join(FIXTURES, "formats/windows-listing.txt")));
  const gpu = machine.nodes.find(({ kind }) => kind === "gpu");
  const [{ raw }] = recordsOf(nodeEvidence(gpu), "Address");
  assert.match(raw, `busid: ${Number.parseInt(gpu.address.slice(5), 16)}\n`);
});

test("HiCR's facts have evidence, and two sources of one origin keep their own", () => {
  const hicr = analyze(openFile(join(FIXTURES, "formats/hicr.json"))).nodes.find((node) => node.isAccelerator);
  assert.match(recordsOf(nodeEvidence(hicr), "Indices")[0].location, /^Devices\[\d\], Device Identifier$/);
  const once = openFile(join(BASE, "lspci-vvv.txt"));
  const twice = { ...once, sources: [...once.sources, ...once.sources] };
  assert.equal(evidence(twice, "GPU0"), evidence(once, "GPU0"));
});

test("a bit that has no name is shown, not dropped", () => {
  const fields = decodeBits((1n << 40n) | 0x21n, ACL_TOPOLOGY).filter(({ binary }) => binary === "1");
  assert.equal(
    fields.map(({ bits, name }) => `${bits} ${name}`),
    ["0 HCCS", "5 SIO", "40 not known to this release"],
  );
});

testNeeding([played.compiler], "library calls are the device's own, with their masks decoded", async () => {
  const tray = rackTray();
  tray.gpus[2].fabric.healthMask = 0x1a9;
  const gpu = evidence(await played.snapshotOf(tray), "GPU2");
  assert.equal(
    recordsOf(gpu, "Memory").map(({ location }) => location),
    ["nvmlDeviceGetMemoryInfo(2)"],
  );
  const health = fieldsOf(recordsOf(gpu, "Fabric health")[0]);
  assert.equal(
    [health["bandwidth degraded"], health["route unhealthy"], health["wrong configuration"]],
    ["true", "false", "none"],
  );
  assert.equal(
    recordsOf(gpu, "Multiprocessors").map(({ raw }) => raw),
    ["152"],
  );

  const links = recordsOf(evidence(await played.snapshotOf(a3Server()), "NPU2"), "Fabric links");
  const to = (other) => setBits(links.find(({ location }) => location === `aclrtGetDevicesTopo(2, ${other})`));
  assert.equal([to(3), to(4)], [["SIO"], ["HCCS_SW"]]);
});

test.run();
