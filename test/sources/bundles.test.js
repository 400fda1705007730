import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { evidence, LIMITS, matrix, open, openStream, serializeSnapshot } from "../../host/api/index.js";
import { hopscope, scratch } from "../support/cli.js";
import { BASE, baseText, sample } from "../support/formats.js";
import { program, testNeeding } from "../support/needs.js";
import { tarOf } from "../support/tar.js";

const LISTING = baseText("lspci-vvv.txt");
const refusal = (chunks) =>
  openStream(chunks, "bundle").then(
    () => "opened",
    ({ name, message }) => `${name} ${message}`,
  );

function sosreport() {
  const folder = join(scratch(), "sosreport-node01");
  for (const [path, text] of Object.entries({
    "sos_commands/pci/lspci_-nnvv": LISTING,
    "sos_commands/pci/lspci_-tv": baseText("lspci-tv.txt"),
    "sos_commands/numa/numactl_--hardware": sample("numactl.txt"),
    "sos_commands/process/ps_auxwww": sample("nvidia-smi.txt"),
    "var/log/old-matrix": sample("nvidia-smi.txt"),
    "etc/shadow": "secret",
    "sos_commands/host/hostname": "node01\n",
    "sys/devices/pci0000:00/0000:00:03.0/net/eth0/mtu": "1500\n",
  })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  symlinkSync("sos_commands/pci/lspci_-nnvv", join(folder, "lspci"));
  return folder;
}

testNeeding(
  [program("xz")],
  "a sosreport is one machine, as a folder or packed, and only what is read is stored",
  async () => {
    const folder = sosreport();
    execFileSync("tar", ["-cJf", `${folder}.tar.xz`, "-C", dirname(folder), "sosreport-node01"]);
    const packed = readFileSync(`${folder}.tar.xz`);
    const imported = [folder, `${folder}.tar.xz`].map((path) => open(hopscope(["import", path]).stdout));
    for (const snapshot of [...imported, await openStream(new Blob([packed]).stream())]) {
      assert.equal(
        [snapshot.host, ...snapshot.sources.map(({ kind }) => kind).sort()],
        ["node01", "lspci", "lspci-tree", "numactl"],
      );
      assert.equal(matrix(snapshot).switches, matrix(open(LISTING)).switches);
      assert.not.match(serializeSnapshot(snapshot), /secret|GPU0/);
    }
    assert.match(await refusal([packed.subarray(0, packed.length / 2)]), /^InputError bundle: the xz data is cut off/);
    assert.is((await openStream([packed])).host, "node01", "a refusal leaves the decoder free");
  },
);

test("a stream gives what open gives", async () => {
  for (const name of ["sysfs.tar.gz", "lspci-xxxx.txt.gz", "lstopo.xml"]) {
    const bytes = readFileSync(join(BASE, name));
    assert.equal(await openStream([bytes.subarray(0, 3), bytes.subarray(3)], name), open(bytes, name), name);
  }
  const tar = tarOf([{ path: "a/lspci.txt", text: LISTING }]);
  assert.match(await refusal([tar.subarray(0, 4096)]), /^InputError bundle: the tar archive is cut off/);
  assert.match(await refusal([tarOf([{ path: "../x" }])]), /climbs out/);
});

test("a member larger than any file that open takes is passed over", async () => {
  const size = 2 * LIMITS.fileBytes;
  const header = tarOf([{ path: "var/log/huge" }]).subarray(0, 512);
  header.write(size.toString(8).padStart(11, "0"), 124);
  header.fill(" ", 148, 156).write(
    `${header
      .reduce((sum, byte) => sum + byte, 0)
      .toString(8)
      .padStart(6, "0")}\0`,
    148,
  );
  function* chunks() {
    yield header;
    const zeros = new Uint8Array(1 << 20);
    for (let sent = 0; sent < size; sent += zeros.length) yield zeros;
    yield tarOf([{ path: "topo.txt", text: sample("nvidia-smi.txt") }]);
  }
  assert.is(matrix(await openStream(chunks())).link[0][1], "NV12");
});

test("a bug report in many gzip members is searched to its end, and its lines can be found", async () => {
  const filler = "a line of Xorg's log\n\n".repeat(300_000);
  const sections = ["Start of NVIDIA bug report log file.\n", filler, sample("nvidia-smi-q.txt")];
  const snapshot = await openStream(
    sections.map((text) => gzipSync(text)),
    "report",
  );
  const [{ location, raw }] = evidence(snapshot, "GPU1").facts[0].evidence;
  const line = Number(/after line (\d+)$/.exec(snapshot.sources[0].origin)[1]) + Number(location.slice("line ".length));
  assert.is(sections.join("").split("\n")[line - 1], raw);
});

test.run();
