// Where a fleet's snapshots are: folders, files, and the lines of JSON Lines files.
import { mkdtempSync, readdirSync, readSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { analyze } from "../../analysis/join/analyze.js";
import { open } from "../../analysis/open/index.js";
import type { Machine } from "../../core/machine.js";
import { naming } from "../../snapshot/errors.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { displayName, JSON_LINES, readBytes, readSome, withDescriptor, withFile } from "../io.js";

/** A file, or with a `range` one line of it. */
export interface Location {
  name: string;
  path: string;
  range?: [offset: number, length: number];
}

const CHUNK_BYTES = 1 << 20;
const LINE_FEED = 0x0a;

function* chunksOf(descriptor: number): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let length = readSome(descriptor, buffer); length > 0; length = readSome(descriptor, buffer)) {
    yield buffer.subarray(0, length);
  }
}

function linesOf(path: string, name: string): Location[] {
  const lines: Location[] = [];
  let [number, start, offset] = [0, 0, 0];
  const endLine = (end: number): void => {
    number++;
    // An empty line may still hold a carriage return.
    if (end - start > 1)
      enforceLimit("hosts", lines.push({ name: `${name}:${number}`, path, range: [start, end - start] }), "snapshots");
    start = end + 1;
  };
  withDescriptor(path, (descriptor) => {
    for (const chunk of chunksOf(descriptor)) {
      for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) endLine(offset + at);
      offset += chunk.length;
    }
  });
  endLine(offset);
  return lines;
}

/** A stream is kept on disk, since odd nodes are read twice and a fleet need not fit in memory. */
function spool(descriptor: number): string {
  const folder = withFile(tmpdir(), "write", () => mkdtempSync(join(tmpdir(), "hopscope-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const path = join(folder, "stream");
  writeFileSync(path, "");
  for (const chunk of chunksOf(descriptor)) withFile(path, "write", () => writeFileSync(path, chunk, { flag: "a" }));
  return path;
}

/** A snapshot as `collect` writes it opens with a brace alone on its line. */
function startsLikeJsonLines(path: string): boolean {
  return withDescriptor(path, (descriptor) =>
    /^\ufeff?\s*\{[ \t]*"/.test(chunksOf(descriptor).next().value?.toString("utf8", 0, 64) ?? ""),
  );
}

function locateIn(path: string): Location[] {
  if (path === "-")
    return linesOf(
      withFile(path, "read", () => spool(0)),
      "standard input",
    );
  const stats = withFile(path, "read", () => statSync(path));
  if (stats.isFIFO()) return linesOf(withDescriptor(path, spool), path);
  if (!stats.isDirectory()) {
    const lines = JSON_LINES.test(path) || startsLikeJsonLines(path) ? linesOf(path, path) : [];
    return lines.length > 1 ? lines : [{ name: path, path }];
  }
  // A name that starts with a dot is a snapshot still being written.
  return withFile(path, "read", () => readdirSync(path, { withFileTypes: true }))
    .filter((entry) => !entry.name.startsWith(".") && (entry.isFile() || entry.isSymbolicLink()))
    .map(({ name }) => join(path, name))
    .sort()
    .flatMap((file) => (JSON_LINES.test(file) ? linesOf(file, file) : { name: file, path: file }));
}

export function locate(paths: string[]): Location[] {
  return paths.flatMap(locateIn);
}

function readRange(path: string, [offset, length]: [number, number]): Buffer {
  enforceLimit("fileBytes", length, "bytes");
  const bytes = Buffer.allocUnsafe(length);
  return withDescriptor(path, (descriptor) => bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset)));
}

export function load({ name, path, range }: Location): Machine {
  return naming(name, () => analyze(open(range ? readRange(path, range) : readBytes(path), name)));
}

/** One at a time, and the first that is damaged stops the rest. Standard input is one file, of any format. */
export function* machinesIn(paths: string[]): Generator<Machine> {
  for (const path of paths) {
    for (const location of path === "-" ? [{ name: displayName(path), path }] : locate([path])) yield load(location);
  }
}
