import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { evidence, matrix, open } from "../../host/api/index.js";
import { BASE, baseText, factsOf, PASTES, sample } from "../support/formats.js";
import { seeded } from "../support/random.js";

const hexDump = gunzipSync(readFileSync(join(BASE, "lspci-xxxx.txt.gz"))).toString();
const SAMPLES = [
  ["nvidia-smi", sample("nvidia-smi.txt")],
  ["npu-smi", sample("npu-smi.txt")],
  ["nccl", sample("nccl-dump.xml")],
  ["nccl", sample("nccl-provider.xml")],
  ["hwloc-xml", sample("hwloc-v1.xml")],
  ["hwloc-xml", sample("hwloc-v3.xml")],
  ["windows-listing", sample("windows-listing.txt")],
  ["lspci", sample("flat-guest.txt")],
  ["lspci", baseText("lspci-vvv.txt")],
  ["lspci", hexDump.replace(/^\w{3}: .*\n/gm, "")],
  ["lspci-tree", baseText("lspci-tv.txt")],
];

for (const [index, [kind, text]] of SAMPLES.entries()) {
  test(`sample ${index} is ${kind} alone`, () => {
    assert.equal(
      open(text, "saved").sources.map(({ kind, origin }) => [kind, origin]),
      [[kind, "saved"]],
    );
  });

  test(`sample ${index} (${kind}) reads the same however it was pasted`, () => {
    const clean = factsOf(text);
    for (const [name, paste] of Object.entries(PASTES)) assert.equal(factsOf(paste(text)), clean, name);
  });

  test(`sample ${index} (${kind}), damaged at random, is read or refused with a message`, () => {
    const random = seeded(index);
    for (let round = 0; round < (text.length > 20_000 ? 15 : 150); round++) {
      const at = random.between(0, text.length);
      const filler = random.pick(["", "\n", "0", "-", "[", "<", '"', "ff", "__proto__", text.slice(at / 2, at)]);
      const damaged = text.slice(0, at) + filler + (random.chance(0.3) ? "" : text.slice(at + random.between(0, 30)));
      try {
        open(damaged);
      } catch (error) {
        assert.is(error.name, "InputError", `round ${round}: ${error.stack}`);
      }
    }
  });
}

test("a file that is all one tool's is kept raw", () => {
  const text = PASTES.crlf(baseText("lspci-vvv.txt"));
  assert.is(open(text).sources[0].data.text, text);
});

test("one paste of two tools gives both sources", () => {
  const { sources } = open(`$ lspci -tv\n${baseText("lspci-tv.txt")}$ nvidia-smi topo -m\n${sample("nvidia-smi.txt")}`);
  assert.equal(sources.map(({ kind }) => kind).sort(), ["lspci-tree", "nvidia-smi"]);
  assert.equal(
    sources.map(({ data }) => [/\[0000:00\]/.test(data.text), /GPU0/.test(data.text)]),
    [
      [true, false],
      [false, true],
    ],
  );
});

test("lines keep the numbers that they had in the file", () => {
  const paste = `${"chatter\n\n".repeat(50)}${sample("flat-guest.txt")}`;
  const snapshot = open(paste);
  assert.ok(snapshot.sources[0].data.text.split("\n").length < sample("flat-guest.txt").split("\n").length + 5);
  const [{ location, raw }] = evidence(snapshot, "GPU0").facts[0].evidence;
  assert.is(paste.split("\n")[location.slice("line ".length) - 1], raw);
});

test("a snapshot that holds a whole paste reads as one that holds its spans", () => {
  const text = `$ lspci -tv\n${baseText("lspci-tv.txt")}$ nvidia-smi topo -m\n${sample("nvidia-smi.txt")}`;
  const snapshot = open(text);
  const sources = snapshot.sources.map((source) => ({ ...source, data: { text } }));
  assert.equal(matrix({ ...snapshot, sources }), matrix(snapshot));
});

test.run();
