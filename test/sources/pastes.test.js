import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { open } from "../../host/analysis/open/index.js";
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
  test(`sample ${index} is ${kind} alone, and is kept raw`, () => {
    assert.equal(open(text, "saved").sources, [{ kind, origin: "saved", status: "ok", data: { text } }]);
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

test("one paste of two tools gives both sources", () => {
  const { sources } = open(`$ lspci -tv\n${baseText("lspci-tv.txt")}$ nvidia-smi topo -m\n${sample("nvidia-smi.txt")}`);
  assert.equal(sources.map(({ kind }) => kind).sort(), ["lspci-tree", "nvidia-smi"]);
});

test.run();
