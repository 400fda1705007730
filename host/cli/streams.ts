// Standard output and error. Node's streams for them take longer to set up than a command takes to run.
import { fstatSync, writeSync } from "node:fs";
import { PLAIN_TERMINAL, printable, type Terminal } from "../render/text/terminal.js";

export const STDOUT = 1;
export const STDERR = 2;

export function isTerminal(descriptor: number): boolean {
  return fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(descriptor);
}

/** What a command writes: whole, or in pieces where it may be long. */
export type Contents = string | Uint8Array | Iterable<string>;

const CHUNK_CHARACTERS = 1 << 16;

function* chunksToWrite(contents: Contents): Generator<string | Uint8Array> {
  if (typeof contents === "string" || contents instanceof Uint8Array) return yield contents;
  let chunk = "";
  for (const piece of contents) {
    chunk += piece;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

/** Throws if it cannot write all of it, unless the reader has left, as `head` does. */
export function writeStream(descriptor: number, contents: Contents): void {
  // A Windows console takes text, not UTF-8.
  const shown =
    descriptor <= STDERR && isTerminal(descriptor) && (descriptor === STDOUT ? process.stdout : process.stderr);
  for (const chunk of chunksToWrite(contents)) {
    if (shown) shown.write(chunk);
    else if (!writeAll(descriptor, typeof chunk === "string" ? Buffer.from(chunk) : chunk)) return;
  }
}

/** False if the reader has left. */
function writeAll(descriptor: number, bytes: Uint8Array): boolean {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EPIPE" || code === "EOF") return false;
      if (code !== "EAGAIN") throw error;
      pause();
    }
  }
  return true;
}

/** For a pipe that another process has made non-blocking. */
export function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
}

/** Each on a line of standard error. If that is broken too, there is nobody left to tell. */
export function tell(prefix: string, messages: readonly string[]): void {
  try {
    if (messages.length > 0) writeStream(STDERR, messages.map((text) => `${prefix}: ${printable(text)}\n`).join(""));
  } catch {}
}

export function notify(notices: readonly string[]): void {
  tell("notice", notices);
}

/** What text for `output` should fit. */
export function terminal(output?: string): Terminal {
  const isShown = output === undefined && isTerminal(STDOUT);
  const width = (isShown && process.stdout.columns) || Number(process.env.COLUMNS) || PLAIN_TERMINAL.width;
  return { width, colour: isShown && !process.env.NO_COLOR && process.env.TERM !== "dumb" };
}
