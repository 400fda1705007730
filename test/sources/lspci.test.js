import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratch } from "../support/cli.js";
import { assertRefused, BASE, baseText, factsOf, partOf, pick } from "../support/formats.js";
import { findProgram, program, SHARED, shared, testNeeding } from "../support/needs.js";

const DECODED = baseText("lspci-vvv.txt");
const TREE = baseText("lspci-tv.txt");
const HEX = gunzipSync(readFileSync(join(BASE, "lspci-xxxx.txt.gz"))).toString();

const parents = ({ parts }) => Object.fromEntries(parts.map(({ id, parent }) => [id, parent]));
const blocksOf = (text, wanted) => `${text.split("\n\n").filter(wanted).join("\n\n")}\n\n`;

function lspciOf(dump, ...options) {
  const file = join(scratch(), "dump");
  writeFileSync(file, dump);
  return execFileSync(findProgram("lspci"), ["-F", file, ...options], {
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 26,
  });
}

test("decoded text, bytes and the drawing give the tree that hwloc saw", () => {
  const expected = parents(factsOf(baseText("lstopo.xml")));
  for (const text of [DECODED, HEX, TREE]) {
    assert.equal(parents(factsOf(text)), expected);
    assert.is(factsOf(text).lists, "functions");
  }
});

test("decoded text gives port types, slots, links and serial numbers", () => {
  const facts = factsOf(DECODED);
  assert.equal(
    ["20:00.0", "21:00.0", "24:01.0", "00:1f.3"].map((id) => partOf(facts, `0000:${id}`).portType),
    [4, 5, 6, -1],
  );
  assert.is(partOf(facts, "0000:24:01.0").portSlot, 12);
  assert.is(facts.slots.find(({ address }) => address === "0000:26:00").name, "12");
  const nic = partOf(facts, "0000:a5:00.0");
  assert.equal(pick(nic, "vendor", "classCode", "numa", "link"), {
    ...{ vendor: 0x8086, classCode: 0x020000, numa: 1 },
    link: { speed: 1, width: 1, maxSpeed: 1, maxWidth: 1 },
  });
  assert.match(nic.serials.pcie, /^525400ffff\w{6}$/);
});

test("ACS flags become the control register", () => {
  const control = "ACSCtl:\tSrcValid+ TransBlk- ReqRedir+ CmpltRedir+ UpstreamFwd+ EgressCtrl- DirectTrans-";
  assert.is(partOf(factsOf(DECODED.replace(/ACSCtl:.*/, control)), "0000:20:00.0").acsControl, 0x1d);
  assert.is(partOf(factsOf(DECODED), "0000:21:00.0").acsControl, -1);
});

test("without root, capabilities are unknown and not absent", () => {
  const facts = factsOf(DECODED.replace(/(^\t(Capabilities|\t).*\n)+/gm, "\tCapabilities: <access denied>\n"));
  assert.equal(parents(facts), parents(factsOf(DECODED)));
  assert.equal(pick(partOf(facts, "0000:21:00.0"), "portType", "acsControl"), {
    portType: undefined,
    acsControl: undefined,
  });
  assert.match(facts.notices.join(), "without root");
});

test("a filtered listing invents no host bridge and claims no completeness", () => {
  const gpus = factsOf(blocksOf(DECODED, (block) => block.includes("Virtio 1.0 GPU")));
  assert.is(gpus.lists, "some");
  assert.equal(Object.values(parents(gpus)), Array(8).fill(undefined));
  const holed = factsOf(blocksOf(DECODED, (block) => !block.startsWith("24:01.0")));
  assert.equal([holed.lists, partOf(holed, "0000:26:00.0").parent], ["some", undefined]);
  assert.is(factsOf(`$ lspci -vvv | grep -v Region\n${DECODED}`).lists, "some");
});

test("a plain listing places only what no bridge can be above", () => {
  const facts = factsOf(DECODED.replace(/^(\t.*)?\n/gm, ""));
  assert.equal([partOf(facts, "0000:00:1f.2").parent, partOf(facts, "0000:25:00.0").parent], ["0000:00", undefined]);
  assert.match(facts.caveats.join(), "which bridge");
});

test("virtual functions on a later bus hang from their physical function's port", () => {
  const listing = `00:00.0 0600: 8086:2020\n\n00:01.0 0604: 8086:2030\n\tBus: primary=00, secondary=01, subordinate=02, sec-latency=0\n
01:00.0 0200: 15b3:1017\n\n02:00.1 0200: 15b3:1018\n\n`;
  const drawing =
    "-[0000:00]-+-00.0\n           \\-01.0-[01-02]--+-[0000:01]---00.0\n                           \\-[0000:02]---00.1\n";
  for (const text of [listing, drawing]) assert.is(partOf(factsOf(text), "0000:02:00.1").parent, "0000:00:01.0");
});

test("names tell kinds where there is no class, and look-alikes where there is", () => {
  const kind = (name) => factsOf(`-[0000:00]---00.0  ${name}\n`).parts[1].kind;
  assert.is(kind("NVIDIA Corporation Device 2330"), "gpu");
  assert.is(kind("NVIDIA Corporation Device 22a3"), "other");
  assert.is(kind("NVIDIA Corporation GA102 High Definition Audio Controller"), "other");
  assert.is(kind("ASPEED Technology, Inc. ASPEED Graphics Family"), "other");
  assert.is(kind("Huawei Technologies Co., Ltd. Device d802"), "npu");
  assert.is(kind("Intel Corporation Device 09a2"), undefined);
  const manager = "05:00.0 Serial Attached SCSI controller: Broadcom / LSI PCIe Switch management endpoint (rev b0)\n";
  assert.equal(pick(factsOf(manager).parts[0], "vendor", "device", "kind"), {
    vendor: 0x1000,
    device: 0xb2,
    kind: "other",
  });
});

test("a drawing that grep thinned puts no device under the wrong bridge", () => {
  const whole = parents(factsOf(TREE));
  for (const pattern of [/GPU/, /Network/, /NVM/, /GPU|NVM/]) {
    const lines = TREE.split("\n").filter((line) => pattern.test(line));
    const facts = factsOf(`$ lspci -tv | grep x\n${lines.join("\n")}\n`);
    assert.is(facts.lists, "some");
    assert.ok(facts.parts.some(({ kind }) => kind && kind !== "other"));
    for (const { id, parent } of facts.parts)
      assert.ok(id in whole && (!parent || parent === whole[id]), `${pattern} ${id}`);
  }
});

test("cut-off output gives what it can, and says where it was cut", () => {
  const whole = parents(factsOf(DECODED));
  for (const [text, notice] of [
    [TREE.split("\n").slice(0, 12).join("\n"), /line 12: the tree is cut off/],
    [TREE.slice(0, TREE.lastIndexOf("[a7]") + 2), /line 23: the tree is cut off/],
    [HEX.slice(0, HEX.indexOf("\n30: ") + 20), /line 5: the row of bytes is cut off/],
    [HEX.slice(0, HEX.indexOf("\n60: ")), /line 7: the dump is cut off after 96 bytes/],
    [HEX.replace(/^20: .*\n/m, ""), /line 4: expected the bytes at 20, found those at 30/],
    [DECODED.slice(0, DECODED.indexOf("\n22:00.0")), /may be filtered or cut off/],
  ]) {
    const facts = factsOf(text);
    assert.is(facts.lists, "some", `${notice}`);
    assert.match([...facts.notices, ...facts.caveats].join(), notice);
    for (const { id, parent } of facts.parts) assert.ok(id in whole && (!parent || parent === whole[id]), id);
  }
  assertRefused(TREE.replace(/ +/g, " "), /line 2: .*squeezed/);
});

test("one function in several listings is one function, unless they disagree", () => {
  for (const text of [DECODED, TREE]) assert.equal(factsOf(text + text), factsOf(text));
  assert.equal(parents(factsOf(DECODED.replace(/^(\t.*)?\n/gm, "") + HEX)), parents(factsOf(HEX)));
  const gpu = (id, width) => `21:00.0 0302: 10de:${id}\n\tLnkSta: Speed 16GT/s, Width x${width}\n`;
  const { parts, notices } = factsOf(gpu("20b5", 16) + gpu("20b5", 8));
  assert.equal([parts.length, parts[0].link], [1, { speed: 4 }]);
  assert.match(notices[0], "also on line 1");
  assertRefused(gpu("20b5", 16) + gpu("2330", 16), /line 3: .* as another device/);
});

test("registers that grep took from other functions are not given to the last title", () => {
  const link = (width) => `\t\tLnkCap:\tPort #0, Speed 16GT/s, Width x16\n\t\tLnkSta:\tSpeed 16GT/s, Width x${width}\n`;
  const title = "21:00.0 3D controller: NVIDIA Corporation Device 20b5 (rev a1)\n";
  const widths = (text) => factsOf(text).parts.map(({ address, link }) => `${address} ${link?.width}`);
  assert.equal(widths(title + link(16) + link(4) + link(0)), ["0000:21:00.0 16", "undefined 4"]);
  assert.equal(widths(`${title}and the other card\n${link(4)}`), ["0000:21:00.0 undefined", "undefined 4"]);
  assert.equal(widths(`${title}$ lspci -vvs 41:00.0 | grep Lnk\n${link(4)}`), [
    "0000:21:00.0 undefined",
    "0000:41:00.0 4",
  ]);
  assert.is(factsOf(title.replace("a1", "ff")).parts[0].lost, true);
});

test("decoded text cut at any function is refused or not called whole", () => {
  for (const { index } of DECODED.matchAll(/\n\n(?=[2-9a]\w:)/g)) {
    let lists;
    try {
      ({ lists } = factsOf(DECODED.slice(0, index - 25)));
    } catch (error) {
      assert.match(error.message, /line \d+: .*cut off/);
    }
    assert.is.not(lists, "functions", `cut at ${index}`);
  }
});

function assertLspciAgrees(dump, layouts) {
  const expected = parents(factsOf(dump));
  for (const options of layouts) assert.equal(parents(factsOf(lspciOf(dump, ...options))), expected, options.join(" "));
}
const LAYOUTS = [
  ["-vvv"],
  ["-vvv", "-nn", "-D"],
  ["-v", "-n"],
  ["-x"],
  ["-vvxxx", "-PP"],
  ["-t"],
  ["-tv"],
  ["-tvnn"],
  ["-tvn"],
];

testNeeding([program("lspci")], "every layout that lspci prints gives the same tree", () =>
  assertLspciAgrees(HEX, LAYOUTS),
);

testNeeding([program("lspci"), shared], "real dumps give the tree that lspci draws", () => {
  for (const name of ["asus-p6t6.xxxx.txt", "ibm-pcix-5-domains.xxx.txt"]) {
    assertLspciAgrees(readFileSync(join(SHARED, "corpus/lspci", name), "utf8"), LAYOUTS);
  }
});

test.run();
