// Whole files through the core, against truths that were worked out without it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { diff, matrix, merge, open } from "../../host/api/index.js";
import { assertTruth, BASE, baseText, openFile, PASTES, sample } from "../support/formats.js";
import { cellsOf } from "../support/matrices.js";
import { SHARED, shared, testNeeding } from "../support/needs.js";

const CORPUS = join(SHARED, "corpus");
const BOOTS = join(SHARED, "machines/server");
const LACKS = { "lspci-tv.txt": ["numa", "slot"], "lspci-xxxx.txt": ["numa"] };

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const everything = (snapshot) => matrix(snapshot, { devices: "all" });
const inputsIn = (folder) => readdirSync(folder).filter((name) => !/truth\.json$|expected\.txt$/.test(name));
const realChanges = (before, after) =>
  diff(before, after)
    .changes.filter(({ kind }) => kind !== "coverage")
    .map(({ kind, message }) => `${kind}: ${message}`);

function assertBoot(folder) {
  const opened = inputsIn(folder).map((name) => [name, openFile(join(folder, name))]);
  const truth = readJson(join(folder, "truth.json"));
  for (const [name, snapshot] of opened) {
    assertTruth(everything(snapshot), truth, `${folder}/${name}`, LACKS[name.replace(/\.txt\.gz$/, ".txt")]);
    for (const [other, later] of opened)
      assert.equal(realChanges(snapshot, later), [], `${folder}: ${name} to ${other}`);
  }
  assertTruth(everything(merge(opened.map(([, snapshot]) => snapshot))), truth, `${folder}, merged`);
}

function assertCellForCell(text, name) {
  for (const [how, paste] of [["as it is", String], ...Object.entries(PASTES)]) {
    const { devices, link } = matrix(open(paste(text)));
    const rows = cellsOf(text);
    const at = rows.map(([label]) => devices.findIndex((device) => device.label === label));
    const found = rows.map(([label], a) => [label, ...at.map((b) => link[at[a]]?.[b] ?? "NA")]);
    assert.equal(found, rows, `${name}, ${how}`);
  }
}

test("each format of the server gives its truth, and diffs against each other with no change", () => assertBoot(BASE));

test("a tree with no classes and a list with no tree diff with no change", () => {
  const tree = open(baseText("lspci-tv.txt").replace(/(?<=\.\d) {2}.*/g, ""));
  const list = open(baseText("lspci-vvv.txt").replace(/^(\t.*)?\n/gm, ""));
  assert.equal([realChanges(tree, list), realChanges(list, tree)], [[], []]);
});

test("a drive in a 32-bit domain, which hwloc leaves out, is not missing from its XML", () => {
  const withVmd = open(
    `${baseText("lspci-vvv.txt")}10000:00:00.0 Non-Volatile memory controller [0108]: Device [144d:a80a]\n\tFlags: fast devsel\n\n`,
  );
  assert.equal(realChanges(withVmd, open(baseText("lstopo.xml"))), []);
});

test("a bus whose bridge is not drawn has no known place", () => {
  const tree =
    "-[0000:00]-+-01.0-[01-02]--+-[0000:01]-\n           |               \\-[0000:02]---00.0  NVIDIA GPU\n           \\-02.0  NVIDIA GPU\n";
  assert.is(matrix(open(tree)).switches[0][1], null);
});

test("a pasted matrix comes back cell for cell, and tells no switch count that it lacks", () => {
  for (const name of ["nvidia-smi.txt", "npu-smi.txt"]) assertCellForCell(sample(name), name);
  const { switches, pcie } = matrix(open(sample("nvidia-smi.txt")));
  assert.equal([pcie[1][3], switches[1][3]], ["PXB", null]);
  assert.is(pcie[0][1], null, "NVLink hides the PCIe class");
});

test("a provider's file supplies the switches of a flat guest", () => {
  const guest = open(sample("flat-guest.txt"));
  assert.equal(matrix(guest).switches[0], [0, 0, 0]);
  const { devices, switches } = matrix(merge([guest, open(sample("nccl-provider.xml"))]));
  assert.equal(
    devices.map(({ address }) => address),
    ["0000:00:04.0", "0000:00:05.0", "0000:00:06.0"],
  );
  assert.equal(switches[0], [0, 2, 1]);
});

testNeeding([shared], "every boot's files give its truth and agree with each other", () => {
  for (const boot of readdirSync(BOOTS)) {
    if (existsSync(join(BOOTS, boot, "truth.json"))) assertBoot(join(BOOTS, boot));
    else
      assert.equal(
        everything(openFile(join(BOOTS, boot, "sysfs.tar.gz"))).switches,
        everything(openFile(join(BASE, "sysfs.tar.gz"))).switches,
      );
  }
});

testNeeding([shared], "every format reports a lost GPU as missing, and new bus numbers as only that", () => {
  for (const name of inputsIn(join(BOOTS, "base"))) {
    const kinds = (boot) =>
      diff(openFile(join(BOOTS, "base", name)), openFile(join(BOOTS, boot, name))).changes.map(({ kind }) => kind);
    assert.equal(kinds("removed"), ["missing"], name);
    assert.equal([...new Set(kinds("renumbered"))], ["renumbered"], name);
  }
});

testNeeding([shared], "every real machine opens, and gives its truth where it has one", () => {
  const truths = new Set(readdirSync(join(CORPUS, "truth")));
  for (const format of readdirSync(CORPUS).filter((name) => !["truth", "SOURCES.tsv"].includes(name))) {
    for (const name of inputsIn(join(CORPUS, format))) {
      const found = everything(openFile(join(CORPUS, format, name)));
      assert.ok(found.devices.length > 0, name);
      if (truths.delete(`${name}.json`)) assertTruth(found, readJson(join(CORPUS, "truth", `${name}.json`)), name);
    }
  }
  assert.equal([...truths], []);
});

testNeeding([shared], "every real matrix comes back cell for cell", () => {
  for (const format of ["nvidia-smi", "npu-smi"]) {
    for (const name of inputsIn(join(CORPUS, format)))
      assertCellForCell(readFileSync(join(CORPUS, format, name), "utf8"), name);
  }
});

testNeeding([shared], "two files of one real machine diff with no change, and merge to one set of GPUs", () => {
  const gpus = (snapshot) => matrix(snapshot).devices.filter(({ kind }) => kind === "gpu").length;
  for (const line of readFileSync(join(CORPUS, "SOURCES.tsv"), "utf8").trim().split("\n").slice(1)) {
    const [file, , , , , same] = line.split("\t");
    if (same === "-" || file.endsWith("expected.txt") || same.includes("same model only")) continue;
    const [a, b] = [file, same.split(" ")[0]].map((path) => openFile(join(CORPUS, path)));
    assert.equal(realChanges(a, b), [], `${file} to ${same}`);
    assert.is(gpus(merge([a, b])), gpus(a), `${file} with ${same}`);
  }
});

testNeeding([shared], "the DGX-2's filtered tree counts switches as its hwloc XML does", () => {
  const truth = readJson(join(CORPUS, "truth/nvidia-dgx2h.v3.xml.json"));
  assertTruth(everything(openFile(join(CORPUS, "lspci/nvidia-dgx2-grep-filtered.tv.txt"))), truth, "DGX-2", ["numa"]);
});

testNeeding([shared], "the H200 server's NVLink counts from hwloc are those of nvidia-smi", () => {
  const links = (path) =>
    matrix(openFile(join(CORPUS, path)))
      .link.slice(0, 4)
      .map((row) => row.slice(0, 4));
  assert.equal(links("hwloc/lenovo-sd665n-4x-h200.v2.xml"), links("nvidia-smi/lenovo-sd665n-4x-h200.txt"));
});

test.run();
