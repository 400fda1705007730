// Where a fleet's snapshots are: folders, files, and the lines of JSON Lines files.

import { openSync, readdirSync, readSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { analyze } from "../../analysis/join/analyze.js";
import { open } from "../../analysis/open/index.js";
import { jsonLines, type Line, plainChunks } from "../../analysis/open/json-lines.js";
import { hostsIn } from "../../analysis/open/text.js";
import type { Machine } from "../../core/machine.js";
import { naming } from "../../snapshot/errors.js";
import { enforceLimit, LIMITS } from "../../snapshot/limits.js";
import { isGzip } from "../../sources/archive/decompress.js";
import { chunksOf, displayName, isSosreport, noteInput, readBytes, withDescriptor, withFile } from "../io.js";
import { openSosreport } from "../load.js";

/** A file, or with a `range` one line of it. */
export interface Location extends Partial<Line> {
  name: string;
  path: string;
  /** Of the copy that is read in the file's place. Threads share it. */
  descriptor?: number;
  /** One of the hosts of a log. */
  host?: string;
}

/**
 * A stream is kept on disk, since odd nodes are read twice and a fleet need not fit in memory. The file has no name,
 * so nothing is left however the program ends.
 */
function spool(chunks: Iterable<Uint8Array>): number {
  const path = join(tmpdir(), `hopscope-${Math.random().toString(36).slice(2)}`);
  const descriptor = withFile(tmpdir(), "write", () => openSync(path, "wx+", 0o600));
  rmSync(path);
  for (const chunk of plainChunks(chunks)) withFile(tmpdir(), "write", () => writeFileSync(descriptor, chunk));
  return descriptor;
}

function linesOfStream(path: string, stream: number): Location[] {
  const descriptor = spool(chunksOf(stream));
  return (jsonLines(chunksOf(descriptor, 0), displayName(path), true) ?? []).map((line) => ({
    ...line,
    path,
    descriptor,
  }));
}

/** Undefined unless the file is JSON Lines. */
function linesOfFile(path: string): Location[] | undefined {
  return withDescriptor(path, (file) => {
    const lines = jsonLines(chunksOf(file, 0), path);
    const [head] = lines ? chunksOf(file, 0) : [];
    const descriptor = head && isGzip(head) ? spool(chunksOf(file, 0)) : undefined;
    return lines?.map((line) => ({ ...line, path, descriptor }));
  });
}

function hostsOfFile(path: string): Location[] {
  const [head] = withDescriptor(path, (file) => [chunksOf(file, 0).next().value as Buffer | undefined]);
  const mayBeLog = head && head[0] !== 0x7b && !head.includes(0) && statSync(path).size <= LIMITS.textCharacters;
  const hosts = mayBeLog ? naming(path, () => hostsIn(readBytes(path).toString())) : [];
  return hosts.length > 0 ? hosts.map((host) => ({ name: `${path}: ${host}`, path, host })) : [{ name: path, path }];
}

/** A folder's files are not looked into yet: few are JSON Lines, and those fail to open as one snapshot. */
function locateIn(path: string): Location[] {
  noteInput(path);
  if (path === "-") return withFile(path, "read", () => linesOfStream(path, 0));
  const stats = withFile(path, "read", () => statSync(path));
  if (stats.isFIFO()) return withDescriptor(path, (stream) => linesOfStream(path, stream));
  if (!stats.isDirectory()) return linesOfFile(path) ?? hostsOfFile(path);
  if (isSosreport(path)) return [{ name: path, path }];
  // A name that starts with a dot is a snapshot still being written.
  const files = withFile(path, "read", () => readdirSync(path, { withFileTypes: true }))
    .filter(
      (entry) =>
        !entry.name.startsWith(".") &&
        (entry.isFile() || entry.isSymbolicLink() || isSosreport(join(path, entry.name))),
    )
    .map(({ name }) => join(path, name));
  files.forEach(noteInput);
  return files.sort().map((file) => ({ name: file, path: file }));
}

/** For a file that did not open: its lines, if it is JSON Lines. */
export function linesWithin({ path, range }: Location): Location[] | undefined {
  try {
    return range || !statSync(path).isFile() ? undefined : linesOfFile(path);
  } catch {
    return undefined;
  }
}

export function locate(paths: string[]): Location[] {
  return paths.flatMap(locateIn);
}

function bytesAt({ path, range, descriptor }: Location): Buffer {
  if (!range) return readBytes(path);
  const [offset, length] = range;
  enforceLimit("fileBytes", length, "bytes");
  const bytes = Buffer.allocUnsafe(length);
  const read = (file: number): Buffer => bytes.subarray(0, readSync(file, bytes, 0, length, offset));
  return descriptor === undefined ? withDescriptor(path, read) : read(descriptor);
}

export function load(location: Location): Machine {
  const { name, path, range, host } = location;
  return naming(name, () => {
    const snapshot =
      !range && isSosreport(path) ? openSosreport(path) : open(bytesAt(location), name, { choose: host });
    return analyze(host ? { ...snapshot, host } : snapshot);
  });
}

/** One at a time, and the first that is damaged stops the rest. Standard input is one file, of any format. */
export function* machinesIn(paths: string[]): Generator<Machine> {
  for (const path of paths) {
    const locations = path === "-" ? [{ name: displayName(path), path }] : locate([path]);
    for (const location of locations) for (const one of linesWithin(location) ?? [location]) yield load(one);
  }
}

/** A folder for each day or each host is a history too. */
export function withSubfolders(path: string): string[] {
  if (path === "-" || !withFile(path, "read", () => statSync(path)).isDirectory()) return [path];
  const entries = withFile(path, "read", () => readdirSync(path, { withFileTypes: true }));
  return [
    path,
    ...entries.flatMap((entry) =>
      entry.isDirectory() && !entry.name.startsWith(".") ? withSubfolders(join(path, entry.name)) : [],
    ),
  ];
}
