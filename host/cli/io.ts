// Reading and writing files.
import { type BigIntStats, closeSync, existsSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { jsonLines } from "../analysis/open/json-lines.js";
import { InputError, naming } from "../snapshot/errors.js";
import type { Policy } from "../snapshot/generated/policy.js";
import { enforceLimit } from "../snapshot/limits.js";
import { saveFile } from "./save-file.js";
import { type Contents, pause, STDOUT, writeStream } from "./streams.js";

export const displayName = (file: string): string => (file === "-" ? "standard input" : file);

/** Runs a file operation, and words its failure for the user. */
export function withFile<T>(file: string, verb: string, action: () => T): T {
  try {
    return naming(displayName(file), action);
  } catch (error) {
    const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw cause ? new InputError(`${displayName(file)}: cannot ${verb}: ${cause}`) : error;
  }
}

/** Returns 0 only at the end. */
function readSome(descriptor: number, buffer: Buffer, position: number | null): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer, 0, buffer.length, position);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EOF") return 0;
      if (code !== "EAGAIN") throw error;
      pause();
    }
  }
}

/** What `peekStandardInput` has read, and the next reader gets first. */
let unread: Buffer | undefined;

/** From `start`, or from wherever a stream stands. The first chunk may be as large as `expected`. */
export function* chunksOf(descriptor: number, start: number | null = null, expected = 0): Generator<Buffer> {
  if (descriptor === 0 && unread) {
    const head = unread;
    unread = undefined;
    yield head;
  }
  for (let total = 0; ; ) {
    const chunk = Buffer.allocUnsafe(Math.max(expected - total, 65_536));
    const length = readSome(descriptor, chunk, start === null ? null : start + total);
    if (length === 0) return;
    yield length < chunk.length ? Buffer.from(chunk.subarray(0, length)) : chunk;
    total += length;
  }
}

export function peekStandardInput(): Buffer | undefined {
  unread ??= withFile("-", "read", () => chunksOf(0).next().value);
  return unread;
}

/** Reads a pipe too, and stops at the limit rather than at its end. */
export function readAll(descriptor: number, head?: Buffer): Buffer {
  const { size } = fstatSync(descriptor);
  enforceLimit("fileBytes", size, "bytes");
  const chunks = head ? [head] : [];
  let total = head?.length ?? 0;
  for (const chunk of chunksOf(descriptor, null, size - total)) {
    chunks.push(chunk);
    total += chunk.length;
    enforceLimit("fileBytes", total, "bytes");
  }
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

export function withDescriptor<T>(path: string, use: (descriptor: number) => T): T {
  return withFile(path, "read", () => {
    const descriptor = openSync(path, "r");
    try {
      return use(descriptor);
    } finally {
      closeSync(descriptor);
    }
  });
}

const inputs = new Set<string>();

/** No output will replace this file. */
export function noteInput(file: string): void {
  inputs.add(file);
}

/** `-` is standard input. */
export function readBytes(file: string): Buffer {
  noteInput(file);
  return file === "-" ? withFile(file, "read", () => readAll(0)) : withDescriptor(file, readAll);
}

export const isSosreport = (path: string): boolean => existsSync(join(path, "sos_commands"));

/** Whether the path holds the snapshots of many nodes. */
export function isFleet(path: string | undefined): path is string {
  if (path === undefined || !existsSync(path)) return false;
  const stats = statSync(path);
  return stats.isFile()
    ? withDescriptor(path, (file) => jsonLines(chunksOf(file), path) !== undefined)
    : stats.isDirectory() && !isSosreport(path);
}

function isInput({ dev, ino }: BigIntStats): boolean {
  return [...inputs].some((file) => {
    const stats = file === "-" ? fstatSync(0, { bigint: true }) : existsSync(file) && statSync(file, { bigint: true });
    return stats && stats.dev === dev && stats.ino === ino;
  });
}

/** To a file, whole or not at all; with no file or `-`, to standard output. */
export function writeOutput(file: string | undefined, contents: Contents): void {
  if (file === undefined || file === "-") withFile("standard output", "write", () => writeStream(STDOUT, contents));
  else {
    withFile(file, "write", () => {
      const old = statSync(file, { bigint: true, throwIfNoEntry: false });
      if (old?.isFile() && isInput(old)) throw new InputError("cannot write: it is an input of this command");
      saveFile(file, contents);
    });
  }
}

export async function loadPolicy(file: string | undefined): Promise<Policy | undefined> {
  return file === undefined
    ? undefined
    : (await import("../analysis/check/policy.js")).parsePolicy(readBytes(file), displayName(file));
}
