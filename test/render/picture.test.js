import { test } from "uvu";
import * as assert from "uvu/assert";
import { exportAs, open } from "../../host/api/index.js";
import { parseXml } from "../../host/sources/text/xml.js";
import {
  assignAddresses,
  devicesOf,
  drive,
  gpu,
  hostBridge,
  nic,
  pcieSwitch,
  rootPort,
} from "../support/machines/parts.js";
import { randomMachine } from "../support/machines/random.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { seeded } from "../support/random.js";

const draw = (snapshot, options) => parseXml(exportAs(snapshot, { format: "svg", ...options }).text, "svg");
const flatten = (element) => [element, ...element.children.flatMap(flatten)];
const withClass = (svg, name) => flatten(svg).filter(({ attributes }) => attributes.class?.split(" ").includes(name));
const textsOf = (element) =>
  flatten(element)
    .filter(({ name }) => name === "text")
    .map(({ text }) => text);
const titleOf = ({ children }) => children.find(({ name }) => name === "title").text;

function paste(size, word) {
  const names = Array.from({ length: size }, (_, at) => `GPU${at}`);
  const rows = names.map((name, a) => [name, ...names.map((_, b) => (a === b ? "X" : word(a, b)))].join("\t"));
  return open(`\t${names.join("\t")}\n${rows.join("\n")}\n`);
}

test("on random machines every device that matters is drawn once, inside the picture, and no boxes overlap", () => {
  for (let seed = 1; seed <= 60; seed++) {
    const machine = randomMachine(seeded(seed));
    const all = seed % 3 === 0;
    const svg = draw(snapshotOf(machine), { all });
    const titles = withClass(svg, "device")
      .map((device) => titleOf(device).split("\n")[0])
      .join("\n");
    for (const { address, kind, virtual } of devicesOf(machine)) {
      if (all || (kind !== "other" && !virtual))
        assert.is(titles.split(new RegExp(`\\b${address}`)).length, 2, `seed ${seed}: ${address}`);
    }
    const boxes = flatten(svg).flatMap(
      ({ children }) => children.findLast(({ attributes }) => attributes.class === "box")?.attributes ?? [],
    );
    const spans = boxes.map(({ x, y, width, height }) => [+x, +x + +width, +y, +y + +height]);
    for (const [at, [left, right, top, bottom]] of spans.entries()) {
      assert.ok(left > 0 && top > 0 && right < svg.attributes.width && bottom < svg.attributes.height, `seed ${seed}`);
      assert.not(
        spans.slice(0, at).some((other) => left < other[1] && right > other[0] && top < other[3] && bottom > other[2]),
        `seed ${seed}`,
      );
    }
  }
});

test("an 8-GPU, 8-NIC server fits a laptop screen at full size, with its slots and links", () => {
  const machine = gpuServer({ nvswitches: 4 });
  devicesOf(machine, "gpu")[5].link.width = 8;
  const svg = draw(snapshotOf(machine));
  assert.ok(svg.attributes.width <= 1200 && svg.attributes.height <= 720);
  assert.equal(
    withClass(svg, "gpu").map((box) => /slot (\d+)/.exec(textsOf(box)[2])[1]),
    ["1", "2", "3", "4", "5", "6", "7", "8"],
  );
  assert.equal(withClass(svg, "reduced").flatMap(textsOf), ["32 GT/s x8"]);
  assert.ok(textsOf(svg).includes("Socket 1 · NUMA 1") && textsOf(svg).includes("25 other functions folded away"));
});

test("virtual functions and like drives fold, but not a drive that differs", () => {
  const drives = Array.from({ length: 6 }, () => drive());
  drives[5].link.width = 1;
  const ports = [[gpu()], [[nic(), nic({ virtual: true }), nic({ virtual: true })]], ...drives.map((one) => [one])];
  const snapshot = snapshotOf(
    assignAddresses({ host: "a", numaNodes: 1, hostBridges: [hostBridge(0, [rootPort(pcieSwitch(ports))])] }),
  );
  const boxes = withClass(draw(snapshot), "device").map(textsOf);
  assert.equal(
    boxes.map(([label]) => label),
    ["GPU0", "NIC0", "5 drives", "DISK5"],
  );
  assert.match(boxes[1][2], "+2 VFs");
  assert.is(withClass(draw(snapshot, { all: true }), "device").length, 10);
});

test("a full mesh is one bar, and any other has a line for each link", () => {
  const keys = (svg, pattern) => flatten(svg).filter(({ attributes }) => pattern.test(attributes["data-key"] ?? ""));
  const full = draw(paste(8, () => "NV18"));
  assert.equal([keys(full, /^bar\d+$/).flatMap(textsOf), keys(full, /^f\d/).length], [["NV18, every pair"], 0]);
  const ring = draw(paste(6, (a, b) => ([1, 5].includes(Math.abs(a - b)) ? "NV2" : "SYS")));
  assert.equal([keys(ring, /^bar/).length, keys(ring, /^f\d/).length], [0, 6]);
  const degraded = draw(paste(8, (a, b) => (a === 3 || b === 3 ? "NV16" : "NV18")));
  assert.equal(
    [
      keys(degraded, /^bar0-/).length,
      keys(degraded, /^f\d/)
        .map(titleOf)
        .filter((title) => /GPU3.*NV16/.test(title)).length,
    ],
    [7, 7],
  );
});

test("any name gives well-formed XML, and stays text", () => {
  const svg = draw({ ...snapshotOf(gpuServer()), host: '<a href="x">&\u0000\u001b\ud800]]>' });
  assert.is(textsOf(svg)[0], '<a href="x">&\ufffd\ufffd\ufffd]]>');
});

test.run();
