import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, evidence, matrix, merge, open, redact, serializeSnapshot } from "../../host/api/index.js";
import { askKernelLog } from "../../host/collect/kernel-log.js";
import { findLines } from "../../host/sources/kernel-log/lines.js";
import { scratch } from "../support/cli.js";
import { PASTES, sample } from "../support/formats.js";
import { devicesOf } from "../support/machines/parts.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { SHARED, shared, testNeeding } from "../support/needs.js";

const LOG = sample("kernel-log.txt");
const BOOT = "[    0.000000] Linux version 6.8.0\n";
const brief = (snapshot) =>
  check(snapshot).findings.map(
    ({ severity, rule, address }) => `${severity} ${rule.replace("kernel-log", "log")} ${address}`,
  );
const xid = (code, rest = "", at = "0000:18:00", time = 50) =>
  `[ ${time}.000000] NVRM: Xid (PCI:${at}): ${code}, ${rest}\n`;
const severities = (text) =>
  check(open(text))
    .findings.map(({ severity }) => severity)
    .join();
const FOUND = ["error log 0000:16:01.0", "error log 0000:18:00.0", "error log 0000:05:00.0", "info log 0000:3b:00.0"];

test("a log alone is checked, however it was pasted, and after redaction", () => {
  assert.equal(brief(open(LOG)), FOUND);
  for (const [name, paste] of Object.entries(PASTES)) assert.equal(brief(open(paste(LOG))), FOUND, name);
  for (const text of [LOG.toLowerCase(), LOG.toUpperCase()]) assert.equal(brief(open(text)), FOUND);
  const redacted = redact(open(LOG.replace(/^\[/gm, "Mar  3 10:00:00 node01 kernel: [")));
  assert.equal(brief(redacted), FOUND);
  assert.not.match(serializeSnapshot(redacted), /secret|4711|node01|5f1d2c3b|1650000012345|builder|Mar/);
  assert.not.match(serializeSnapshot(open(LOG)), /SATA|Serial/);
  const cited = evidence(open(LOG), "18:00.0").facts.flatMap((fact) => fact.evidence);
  assert.ok(cited.some(({ location, raw }) => /\b13$/.test(location) && raw.includes("79, pid")));
});

test("an Xid is judged by what it means", () => {
  const expected = {
    13: "",
    31: "",
    43: "",
    45: "",
    48: "error",
    63: "warning",
    74: "error",
    119: "error",
    999: "warning",
  };
  for (const [code, severity] of Object.entries(expected)) assert.is(severities(xid(code)), severity, code);
  assert.is(severities(xid(145, "name=fatal, RLW_RXPIPE Nonfatal XC0")), "warning");
  assert.is(severities(xid(154, "GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)")), "");
});

test("what a restart may have cured is a warning, unless it came back or a later section repeats it", () => {
  assert.is(severities(xid(62) + BOOT), "warning");
  assert.is(severities(xid(62) + BOOT + xid(62) + BOOT), "warning");
  assert.is(severities(xid(62) + BOOT + xid(62)), "error");
  assert.is(severities(xid(62) + BOOT + xid(62, "", undefined, 70) + BOOT), "error");
});

test("only a whole log passes", () => {
  assert.ok(check(open(BOOT + xid(13))).passed.includes("kernel-log"));
  assert.ok(check(open(xid(13))).notChecked.some(({ rule }) => rule === "kernel-log"));
});

test("beside other sources it adds no device, and repeats no other rule", () => {
  const server = gpuServer();
  const [first, second] = devicesOf(server, "gpu");
  const withLog = (text) => merge([snapshotOf(server), open(text)]);
  const offBus = ({ address }) => xid(79, "", address.slice(0, -2));
  const aer = (grade) => `nvidia ${second.address}: PCIe Bus Error: severity=${grade}, type=Physical Layer\n`;
  assert.equal(brief(withLog(offBus(first))), [`error log ${first.address}`]);
  assert.equal(brief(withLog(aer("Corrected"))), []);
  const gone = withLog(offBus({ address: "0000:fe:00.0" }));
  assert.equal([brief(gone), matrix(gone).devices], [["error log null"], matrix(snapshotOf(server)).devices]);
  first.dead = true;
  second.errors = { fatal: 1 };
  const both = withLog(offBus(first) + aer("Uncorrected (Fatal)"));
  assert.equal(brief(both), [`error device-lost ${first.address}`, `error pcie-errors ${second.address}`]);
  const pasted = open(sample("nvidia-smi.txt"));
  assert.equal(matrix(merge([open(LOG), pasted])).devices, matrix(pasted).devices);
});

test("the collector keeps the kernel's lines about devices, and no others", () => {
  const path = join(scratch(), "kmsg");
  const flood = "4,7,7000000,-;nvidia 0000:07:00.0: PCIe Bus Error: severity=Corrected, type=Physical Layer\n";
  const records = [
    "6,1,512,-;usb 1-1: SerialNumber: private\n SUBSYSTEM=usb\n",
    "4,2,1843308145,-;NVRM: The NVIDIA GPU 0000:b3:00.0\\x0aNVRM: in this system has\\x0aNVRM: fallen off the bus\n",
    "12,3,1843308146,-;NVRM: Xid (PCI:0000:18:00): 79, written by a program\n",
    flood.repeat(5000),
  ];
  writeFileSync(path, records.join(""));
  const sent = [];
  assert.equal(
    askKernelLog((message) => sent.push(message), path),
    { status: "ok" },
  );
  const [{ text }] = sent;
  assert.match(text, "[ 1843.308145] NVRM: The NVIDIA GPU");
  assert.ok(text.length < 3000 && !/private|program/.test(text));
  assert.equal(brief(open(text)), ["error log 0000:b3:00.0", "warning log 0000:07:00.0"]);
  writeFileSync(path, "");
  assert.equal(
    [path, `${path}.none`].map((file) => askKernelLog(() => {}, file).status),
    ["absent", "absent"],
  );
});

testNeeding([shared], "real logs and bug reports give the faults that they are known to hold, and no others", () => {
  const expected = {
    "aer-correctable.txt": ["warning 0000:00:03.1", "warning 0000:07:00.0"],
    "aer-fatal.txt": ["error 0000:00:03.0"],
    "fallen-off-no-xid.txt": ["error 0000:b3:00.0"],
    "h100-gen4-switch.limited-by.txt": ["info 0000:04:00.0", "info 0000:8b:00.0"],
    "hgx-xid79-sxid.txt": ["91", "06", "05", "07"].map((bus) => `error 0000:${bus}:00.0`),
    "nvlink5-xid145-149.txt": ["error 0019:01:00.0", "warning 0018:01:00.0"],
    "pciehp-flap.txt": ["warning 0000:00:1c.0"],
    "tesla-aer-xid79.txt": ["error 0000:00:02.0", "error 0000:02:00.0"],
    "xid119.txt": ["error 0000:9b:00.0"],
    "a6000x2-nvlink-535.log.gz": ["info 0000:2c:00.0", "info 0000:2d:00.0"],
    "rtx2080ti-x4-440.log.gz": ["error 0000:03:00.0"],
  };
  for (const folder of ["kernel-log", "bug-report"].map((name) => join(SHARED, "samples", name))) {
    for (const name of readdirSync(folder)) {
      const bytes = readFileSync(join(folder, name));
      const text = String(name.endsWith(".gz") ? gunzipSync(bytes) : bytes);
      const log = findLines(text).map(({ start, end }) => text.slice(start, end));
      const snapshot = open(name.endsWith(".gz") ? log.join("\n") : text);
      for (const one of [snapshot, redact(snapshot)])
        assert.equal(
          brief(one).map((line) => line.replace(" log", "")),
          expected[name] ?? [],
          name,
        );
    }
  }
});

test.run();
