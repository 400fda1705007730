import { InputError } from "../../snapshot/errors.js";
import { enforceLimit } from "../../snapshot/limits.js";
import libraries from "../libraries.cjs";

const CHUNK_BYTES = 1 << 16;
/** Below this, a file may expand by any ratio without costing much. */
const SMALL_BYTES = 4096;

export function joinBytes(chunks: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(chunks.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

/** Gathers output a chunk at a time, so that a small file that expands without end is stopped at the limit. */
function boundedOutput(input: Uint8Array): { add(chunk: Uint8Array): void; join(): Uint8Array } {
  const chunks: Uint8Array[] = [];
  let size = 0;
  return {
    add(chunk): void {
      size += chunk.length;
      enforceLimit("fileBytes", size, "bytes after decompression");
      enforceLimit("expansion", size / Math.max(input.length, SMALL_BYTES), "times its size after decompression");
      chunks.push(chunk);
    },
    join: () => joinBytes(chunks),
  };
}

/** Gives `add` the content of gzip data that comes a piece at a time. Several gzip files may follow each other. */
export function gunzipper(add: (chunk: Uint8Array) => void): { push(bytes: Uint8Array): void; end(): void } {
  let inflater: InstanceType<ReturnType<typeof libraries.gzip>["Inflate"]> | undefined;
  const refuse = (): never => {
    throw new InputError(`the gzip data is cut off or damaged (${inflater?.msg || "it ends early"})`);
  };
  return {
    push(bytes) {
      if (!inflater || inflater.ended) inflater = new (libraries.gzip().Inflate)({ chunkSize: CHUNK_BYTES });
      inflater.onData = add;
      inflater.push(bytes);
      if (inflater.err) refuse();
    },
    end: () => inflater?.ended || refuse(),
  };
}

function gunzip(bytes: Uint8Array): Uint8Array {
  const output = boundedOutput(bytes);
  const inflater = gunzipper(output.add);
  inflater.push(bytes);
  inflater.end();
  return output.join();
}

export const isGzip = ([first, second]: Uint8Array): boolean => first === 0x1f && second === 0x8b;
export const isXz = (bytes: Uint8Array): boolean => String.fromCharCode(...bytes.subarray(0, 6)) === "\xfd7zXZ\0";

function bunzip(bytes: Uint8Array): Uint8Array {
  const output = boundedOutput(bytes);
  const chunk = new Uint8Array(CHUNK_BYTES);
  let read = 0;
  let filled = 0;
  const readByte = (): number => {
    if (read === bytes.length) throw new Error("it ends early");
    return bytes[read++];
  };
  const writeByte = (byte: number): void => {
    chunk[filled++] = byte;
    if (filled < CHUNK_BYTES) return;
    output.add(chunk.slice());
    filled = 0;
  };
  try {
    const { Stream, decode } = libraries.bzip2();
    decode(Object.assign(new Stream(), { readByte, eof: () => read === bytes.length }), { writeByte }, true);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`the bzip2 data is cut off or damaged (${(error as Error).message})`);
  }
  output.add(chunk.subarray(0, filled));
  return output.join();
}

/** The content of a gzip or bzip2 file; anything else as it is. */
export function decompress(bytes: Uint8Array): Uint8Array {
  const magic = String.fromCharCode(...bytes.subarray(0, 4));
  if (isGzip(bytes)) return gunzip(bytes);
  if (isXz(bytes))
    throw new InputError("xz is read only as a stream: give this file alone to `hopscope import`, or to `openStream`");
  return /^BZh[1-9]/.test(magic) ? bunzip(bytes) : bytes;
}
