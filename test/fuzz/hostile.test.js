// Input that is made to hurt. Each is read for what it is or refused, and the next input is none the worse.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { describe, diff, InputError, matrix, open, redact, serializeSnapshot } from "../../host/api/index.js";
import { hopscope, scratch } from "../support/cli.js";
import { assertRefused, assertTruth, BASE, baseText, sample } from "../support/formats.js";
import { program, testNeeding } from "../support/needs.js";
import { tarOf } from "../support/tar.js";
import { windowsNodes } from "../support/windows-machine.js";
import { OVERSIZED } from "./oversized.js";

const SERVER = serializeSnapshot(open(readFileSync(join(BASE, "sysfs.tar.gz"))));
const FOLDER = "sys/devices/pci0000:00/0000:00:01.0";
const nodeAt = (snapshot, address) => describe(snapshot).nodes.find((node) => node.address === address);
const refusal = (cause) => (error) => error instanceof InputError && cause.test(error.message);

function serverWith(change) {
  const snapshot = JSON.parse(SERVER);
  change(snapshot.sources[0].data);
  return open(JSON.stringify(snapshot));
}

/** One function's config space, as an archive of sysfs and as lspci's dump. */
function bothFormsOf(config) {
  const rows = config
    .toString("hex")
    .match(/.{32}/g)
    .map((row, at) => `${(at * 16).toString(16).padStart(2, "0")}:${row.replace(/../g, " $&")}\n`);
  return [
    open(tarOf([{ path: `${FOLDER}/config`, text: config }])),
    open(`00:01.0 3D controller: Device 10de:2330\n${rows.join("")}\n`),
  ];
}

function configWith(bytes) {
  const config = Buffer.alloc(4096);
  for (const [offset, digits] of Object.entries({ 0: "de1030230000100000000203", 52: "40", ...bytes }))
    config.write(digits, Number(offset), "hex");
  return config;
}

test.after.each(() => {
  assertTruth(matrix(open(SERVER), { devices: "all" }), JSON.parse(baseText("truth.json")), "the next input");
  assert.equal(Object.keys(Object.prototype), []);
});

test("parents in a cycle are refused", () => {
  const devices = windowsNodes();
  const bridge = devices.find(({ properties }) => properties.DEVPKEY_PciDevice_DeviceType === 8);
  const below = devices.find(({ properties }) => properties.DEVPKEY_Device_Parent?.toUpperCase() === bridge.id);
  for (const parent of [below, bridge]) {
    bridge.properties.DEVPKEY_Device_Parent = parent.id;
    const script = JSON.stringify({ format: "hopscope-windows-pnp", version: 1, devices });
    assert.throws(() => matrix(open(script)), refusal(/own ancestor/));
  }
  const crossed = ({ functions }) =>
    functions.push(
      ...["01:00.0/0000:02:00.0", "02:00.0/0000:01:00.0"].map((path) => ({
        path: `sys/devices/pci0000:00/0009:${path.replace("0000", "0009")}`,
        files: {},
      })),
    );
  assert.throws(() => matrix(serverWith(crossed)), refusal(/listed twice/));
});

test("a capability list that loops leaves what it would have told unknown", () => {
  for (const snapshot of bothFormsOf(configWith({ 64: "0550", 80: "0140" }))) {
    assert.is(nodeAt(snapshot, "0000:00:01.0").link, null);
    assert.is(nodeAt(redact(snapshot), "0000:00:01.0").vendorId, "10de");
  }
  const looping = bothFormsOf(
    configWith({ 64: "10000200", 76: "05010000", 82: "0501", 256: "0b000114", 320: "0b000110" }),
  );
  assert.is(looping[0].sources[0].data.functions[0].configStop, "the extended capability list is broken");
  for (const snapshot of looping) {
    const { link, acsControl } = nodeAt(snapshot, "0000:00:01.0");
    assert.equal([link.generation, link.width, acsControl], [5, 16, null]);
  }
});

test("config space of all ones is a device that does not answer", () => {
  for (const snapshot of bothFormsOf(Buffer.alloc(4096, 0xff))) {
    const { notes, link } = nodeAt(snapshot, "0000:00:01.0");
    assert.equal([notes, link], [["fallen off the bus or not answering"], null]);
  }
});

test("two functions at one address are refused", () => {
  assert.throws(() => matrix(serverWith(({ functions }) => functions.push(functions[5]))), refusal(/listed twice/));
  const moved = ({ functions }) =>
    functions.push({ ...functions[0], path: functions[0].path.replace("pci0000:00", "pci0000:80") });
  assert.throws(() => matrix(serverWith(moved)), refusal(/listed twice/));
  assertRefused(
    `${sample("flat-guest.txt")}\n${sample("flat-guest.txt").replace("3D controller", "Ethernet controller").replace("[0302]", "[0200]")}`,
    /as another device/,
  );
});

test("XML entities are neither expanded nor fetched", () => {
  const secret = join(scratch(), "secret");
  writeFileSync(secret, "secret");
  const growing = Array.from({ length: 12 }, (_, level) => `<!ENTITY e${level + 1} "${`&e${level};`.repeat(10)}">`);
  for (const entities of [`<!ENTITY e0 "x">${growing.join("")}`, `<!ENTITY e12 SYSTEM "file://${secret}">`]) {
    assertRefused(
      `<!DOCTYPE topology [${entities}]>\n<topology><object type="Machine" name="&e12;"/></topology>`,
      /never expanded/,
    );
  }
});

test("an archive's paths and links stay inside it", () => {
  assertRefused(tarOf([{ path: `${FOLDER}/../../../../../escape` }]), /climbs out/);
  const outside = join(scratch(), "vendor");
  writeFileSync(outside, "0x10de\n");
  const links = { vendor: outside, device: `${"../".repeat(9)}${outside}`, class: "class" };
  const { data } = open(tarOf(Object.entries(links).map(([name, target]) => ({ path: `${FOLDER}/${name}`, target }))))
    .sources[0];
  assert.equal([data.functions[0].files, data.errors], [{}, { [`${FOLDER}/class`]: "ELOOP" }]);
});

test("links that lead back up an archive do not make its tree endless", () => {
  const links = [1, 2, 3].map((device) => ({ path: `${FOLDER}/0000:01:0${device}.0`, target: "." }));
  assertRefused(tarOf(links), /too large/);
});

test("__proto__ and its kin are only names", () => {
  for (const name of ["__proto__", "constructor", "toString"]) {
    const renamed = open(
      SERVER.replaceAll("net/eth0/", `net/${name}/`).replace(
        '"errors": {',
        `"errors": { "${name}": "EIO"${SERVER.includes('"errors": {}') ? "" : ","}`,
      ),
    );
    assert.ok(describe(renamed).nodes.some(({ interfaces }) => interfaces[0]?.name === name));
    assert.equal(diff(renamed, open(serializeSnapshot(renamed))).changes, []);
    const unknown = open(SERVER.replace('"kind": "sysfs"', `"kind": "${name}"`));
    assert.match(matrix(unknown).notices.join(), `skipped the source "${name}"`);
    const hicr = open(sample("hicr.json").replace('"Device Identifier": 0', `"${name}": { "polluted": 1 }`));
    assert.is(matrix(redact(hicr)).devices.length, 3);
    assert.is(
      matrix(open(sample("nccl-dump.xml").replaceAll("<pci ", `<pci ${name}="x" `))).devices.length,
      matrix(open(sample("nccl-dump.xml"))).devices.length,
    );
  }
});

for (const [name, [make, words]] of Object.entries(OVERSIZED)) {
  testNeeding(name.includes("bzip2") ? [program("bzip2")] : [], `past the limit: ${name}`, () => {
    const file = join(scratch(), "input");
    writeFileSync(file, make());
    const { status, stdout, stderr } = hopscope(["matrix", file], {
      env: { NODE_OPTIONS: "--max-old-space-size=400" },
    });
    writeFileSync(file, "");
    assert.equal([status, stdout], [2, ""], stderr);
    assert.match(stderr, new RegExp(`^hopscope: .*too large: more than the limit of .*${words}.*\n$`), stderr);
  });
}

test.run();
