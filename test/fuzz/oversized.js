// One input just past each limit, and small ones that would grow without end.
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { LIMITS } from "../../host/api/index.js";
import { formatAddress } from "../../host/model/address.js";
import { createSnapshot } from "../../host/snapshot/snapshot.js";
import { tarOf } from "../support/tar.js";

const MIB = 1 << 20;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const addressOf = (index) => formatAddress({ domain: index >> 8, bus: index & 0xff, device: 0, function: 0 });
const snapshotOf = (kind, data) => JSON.stringify(createSnapshot([{ kind, origin: "made", status: "ok", data }]));
const sysfsOf = (paths) =>
  snapshotOf("sysfs", {
    functions: paths.map((path) => ({ path, files: { class: "0x030200" } })),
    files: {},
    errors: {},
  });
const flat = (count) => sysfsOf(times(count, (index) => `sys/devices/pci0000:00/${addressOf(index)}`));
const filling = (start, unit, size = LIMITS.textCharacters) =>
  start + unit.repeat((size - start.length) / unit.length - 1);
const repeated = (piece, count) => Buffer.concat(Array(count).fill(piece));

/** Each has the input, and the words that its refusal must have. */
export const OVERSIZED = {
  "a file": [() => Buffer.alloc(LIMITS.fileBytes + 1, " "), "bytes"],
  "a gzip bomb": [() => repeated(gzipSync(Buffer.alloc(16 * MIB)), 256), "bytes after decompression"],
  "a bzip2 bomb": [
    () => repeated(execFileSync("bzip2", { input: Buffer.alloc(16 * MIB) }), 256),
    "after decompression",
  ],
  "functions in a snapshot": [() => flat(LIMITS.functions + 1), "functions"],
  "functions in lspci's output": [
    () => times(LIMITS.functions + 1, (index) => `${addressOf(index)} 0302: 10de:2330\n`).join(""),
    "functions",
  ],
  "functions in XML": [
    () =>
      `<system><cpu>${times(LIMITS.functions + 1, (index) => `<pci busid="${addressOf(index)}"/>`).join("")}</cpu></system>`,
    "functions",
  ],
  "levels of bridges": [
    () => sysfsOf(times(200, (depth) => ["sys/devices/pci0000:00", ...times(depth + 1, addressOf)].join("/"))),
    "levels",
  ],
  "levels of XML": [() => `<topology>${"<object>".repeat(100_000)}`, "levels"],
  "levels of JSON": [
    () => snapshotOf("later", 0).replace('"data":0', `"data":${"[".repeat(100_000)}${"]".repeat(100_000)}`),
    "levels",
  ],
  "XML elements": [() => filling("<topology>\n", "<a/>"), "XML elements"],
  "JSON objects": [() => filling('{"a": [', "{},", LIMITS.fileBytes), "JSON"],
  "JSON values": [() => filling('{"format": "hopscope-snapshot", "sources": [', "0,", LIMITS.fileBytes), "JSON"],
  text: [() => filling("00:00.0 0302: 10de:2330", "\n\tLatency: 0", LIMITS.fileBytes), "characters"],
  lines: [() => filling("00:00.0 0302: 10de:2330", "\n"), "lines"],
  "entries of an archive": [
    () => tarOf(times(LIMITS.archiveEntries / 40 + 1, (index) => ({ path: `sys/${index}${"/a".repeat(39)}` }))),
    "files in an archive",
  ],
  "one file behind many links": [
    () =>
      tarOf([
        { path: "sys/big", text: "0".repeat(MIB) },
        ...times(256, (index) => ({ path: `sys/devices/pci0000:00/${addressOf(index)}/vendor`, target: "/sys/big" })),
      ]),
    "through links",
  ],
  "cells of a matrix": [() => flat(4097), "cells"],
  "cells of a pasted matrix": [
    () =>
      `\t${times(4097, (index) => `GPU${index}`).join("\t")}\n${times(4097, (index) => `GPU${index}\tSYS\n`).join("")}`,
    "cells",
  ],
  "devices of a library": [
    () => snapshotOf("cuda", { calls: [{ name: "cuDeviceGetCount", args: [], code: 0, outputs: [2 ** 31] }] }),
    "devices",
  ],
};
