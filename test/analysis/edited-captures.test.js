// Faults and harmless changes, planted in the captures of real machines.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, diff, initPolicy, matrix, open } from "../../host/api/index.js";
import { SHARED, shared, testNeeding } from "../support/needs.js";

const capture = (path) => readFileSync(join(SHARED, "corpus", path), "utf8");
const brief = (items) =>
  items.flatMap(({ severity, kind, rule, address }) =>
    severity === "info" ? [] : `${severity} ${kind ?? rule} ${address}`,
  );

/** The Dell server, with its list of lspci's blocks edited, and saved with no blank line at the end. */
function dell(edit = (blocks) => blocks) {
  return open(edit(capture("lspci/dell-hgx-8x-h100.vvv.txt").trim().split("\n\n")).join("\n\n"));
}
const withoutBuses = (first, last) =>
  dell((blocks) => blocks.filter((block) => block.slice(0, 2) < first || block.slice(0, 2) > last));

/** Cuts out the XML element named `tag` whose start tag holds `mark`. */
function without(xml, tag, mark) {
  const start = xml.lastIndexOf(`<${tag}`, xml.indexOf(mark));
  let depth = 0;
  for (const { 0: found, index } of xml.slice(start).matchAll(new RegExp(`</?${tag}\\b[^>]*>`, "g"))) {
    depth += found.startsWith("</") ? -1 : Number(!found.endsWith("/>"));
    if (depth === 0) return open(xml.slice(0, start) + xml.slice(start + index + found.length));
  }
}

testNeeding([shared], "a GPU, a switch or a host bridge that left the Dell server is one change", () => {
  const good = dell();
  assert.equal(brief(diff(good, withoutBuses("3b", "3b")).changes), ["error missing 0000:3b:00.0"]);
  assert.equal(brief(diff(good, withoutBuses("38", "3d")).changes), ["error missing 0000:38:00.0"]);
  assert.equal(brief(diff(good, withoutBuses("37", "3d")).changes), ["error missing 0000:38:00.0"]);
});

testNeeding([shared], "virtual functions in lspci come and go without alarm", () => {
  const virtual = (fn) =>
    `3c:00.${fn} Infiniband controller: Mellanox Technologies ConnectX Family mlx5Gen Virtual Function\n\tControl: I/O-`;
  const [off, on] = [
    dell(),
    dell((blocks) =>
      blocks.flatMap((block) => (block.startsWith("3c:00.0") ? [block, virtual(1), virtual(2)] : block)),
    ),
  ];
  assert.equal(
    diff(on, off).changes.map(({ severity, kind }) => `${severity} ${kind}`),
    ["info missing"],
  );
  assert.equal(check(on, { baseline: off, policy: initPolicy(off) }).findings, []);
});

testNeeding([shared], "with no host names, a baseline that shares no serial is of another node", () => {
  const reserial = (test) =>
    dell((blocks) =>
      blocks.map((block) => (test(block) ? block.replace(/(Serial Number ..-..-..-)..-../, "$177-77") : block)),
    );
  const found = (test) => brief(check(reserial(test), { baseline: dell() }).findings);
  assert.equal(
    found(() => true),
    [],
  );
  assert.equal(
    found((block) => block.startsWith("3b:")),
    ["warning replaced 0000:3b:00.0"],
  );
});

testNeeding([shared], "a matrix of H100s says when no source would have shown their NVLinks", () => {
  const doubts = (snapshot) => matrix(snapshot).notices.some((notice) => notice.includes("NVLink"));
  assert.equal([doubts(dell()), doubts(open(capture("hwloc/lenovo-sd665n-4x-h200.v2.xml")))], [true, false]);
});

testNeeding([shared], "the links lost with a DGX-2 board's NVSwitches are one change", () => {
  const xml = capture("hwloc/nvidia-dgx2h.v3.xml");
  const { changes } = diff(open(xml), without(xml, "object", 'pci_busid="0000:5f:00.0"'));
  assert.equal(brief(changes), ["error missing 0000:5f:00.0", "error fabric 0000:34:00.0"]);
  assert.is(changes[1].affected.length, 8);
});

testNeeding([shared], "a NIC that NCCL trimmed from its file is no GPU's fault", () => {
  const xml = capture("nccl/hgx-h800-8gpu.xml");
  const { address } = matrix(open(xml)).devices.find(({ kind }) => kind === "nic");
  const { findings, notChecked } = check(without(xml, "pci", `busid="${address}"`));
  assert.equal([findings, notChecked.some(({ rule }) => rule === "near-nic")], [[], true]);
});

test.run();
