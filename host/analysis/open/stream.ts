// A bundle of gigabytes, in bounded memory: only the members that are read are ever held.

import { InputError, naming } from "../../snapshot/errors.js";
import type { Snapshot } from "../../snapshot/generated/snapshot.js";
import { enforceLimit, LIMITS } from "../../snapshot/limits.js";
import { gunzipper, isGzip, isXz, joinBytes } from "../../sources/archive/decompress.js";
import type { Member } from "../../sources/archive/tar.js";
import { isTar } from "../../sources/archive/tar.js";
import libraries from "../../sources/libraries.cjs";
import type { Sink } from "./bundle.js";
import { Bundle } from "./bundle.js";
import { open } from "./index.js";
import type { OpenOptions } from "./text.js";

type Chunks = AsyncGenerator<Uint8Array>;

const [HEAD_BYTES, SMALL_BYTES] = [4096, 1 << 20];
const isBugReport = (head: Uint8Array): boolean =>
  new TextDecoder().decode(head.subarray(0, HEAD_BYTES)).includes("Start of NVIDIA bug report");
const TYPES: Record<string, Member["type"] | undefined> = {
  file: "file",
  directory: "folder",
  symlink: "symlink",
  link: "hardlink",
};

async function* chunksOf(stream: ReadableStream<Uint8Array>): Chunks {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

function streamOf(chunks: Chunks): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: async () => void (await chunks.return(undefined)),
  });
}

/** The first `length` bytes or more, and all of the chunks again. */
async function peek(chunks: Chunks, length: number): Promise<[Uint8Array, Chunks]> {
  const first: Uint8Array[] = [];
  let size = 0;
  while (size < length) {
    const { done, value } = await chunks.next();
    if (done) break;
    size += first[first.push(value) - 1].length;
  }
  enforceLimit("fileBytes", size, "bytes after decompression");
  const head = joinBytes(first);
  async function* again(): Chunks {
    try {
      yield head;
      yield* chunks;
    } finally {
      await chunks.return(undefined);
    }
  }
  return [head, again()];
}

/** A library's own errors, in our words. */
async function reading<T>(what: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof InputError || "errno" in (error as object)) throw error;
    throw new InputError(`the ${what} is cut off or damaged (${(error as Error).message})`);
  }
}

async function* decompressed(head: Uint8Array, packed: Chunks): Chunks {
  let written = 0;
  const count = (chunk: Uint8Array): Uint8Array => {
    written += chunk.length;
    enforceLimit("bundleBytes", written, "bytes in a bundle");
    return chunk;
  };
  if (isXz(head)) {
    const output = chunksOf(new (libraries.xz().XzReadableStream)(streamOf(packed)));
    try {
      const pull = (): Promise<IteratorResult<Uint8Array>> => reading("xz data", () => output.next());
      for (let next = await pull(); !next.done; next = await pull()) yield count(next.value);
    } finally {
      await output.return(undefined);
    }
  } else if (isGzip(head)) {
    const output: Uint8Array[] = [];
    const inflater = gunzipper((piece) => void output.push(count(piece)));
    for await (const chunk of packed) {
      // A small piece at a time, since each may become a thousand times its size.
      for (let read = 0; read < chunk.length; read += 1 << 14) {
        inflater.push(chunk.subarray(read, read + (1 << 14)));
        yield* output.splice(0);
      }
    }
    inflater.end();
  } else for await (const chunk of packed) yield count(chunk);
}

async function pour(chunks: Chunks, sink: Sink | undefined): Promise<void> {
  for await (const chunk of chunks) sink?.push(chunk);
  sink?.end();
}

async function readMembers(tar: Chunks, bundle: Bundle): Promise<void> {
  const entries = streamOf(tar)
    .pipeThrough(libraries.tar().createTarDecoder({ strict: true }))
    .getReader();
  try {
    for (let next = await entries.read(); !next.done; next = await entries.read()) {
      const {
        header: { name, type = "file", linkname = "", size },
        body,
      } = next.value;
      const known = TYPES[type];
      await pour(chunksOf(body), known && bundle.member({ path: name, type: known, target: linkname }, size));
    }
  } finally {
    await entries.cancel().catch(() => {});
  }
}

/** Whether a file that starts so may be more than `open` takes. Streams cost time to set up, so small files go without. */
export function needsStream(head: Uint8Array, size: number): boolean {
  if (isXz(head) || isGzip(head)) return isXz(head) || size > SMALL_BYTES / 4;
  return size > 16 * SMALL_BYTES && (isTar(head) || isBugReport(head));
}

/** As `open`, for input that need not fit in memory or is packed with xz: a sosreport, or an NVIDIA bug report. */
export async function openStream(
  input: ReadableStream<Uint8Array> | Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  name = "input",
  options: OpenOptions = {},
): Promise<Snapshot> {
  const source =
    "getReader" in input
      ? chunksOf(input)
      : (async function* (): Chunks {
          yield* input;
        })();
  let content: Chunks | undefined;
  try {
    let head: Uint8Array;
    [head, content] = await peek(decompressed(...(await peek(source, HEAD_BYTES))), SMALL_BYTES);
    const bundle = new Bundle(name, options);
    const chunks = content;
    if (isTar(head)) await reading("tar archive", () => readMembers(chunks, bundle));
    else if (isBugReport(head)) await pour(chunks, bundle.text(name));
    else return open((await peek(chunks, LIMITS.fileBytes + 1))[0], name, options);
    return bundle.finish();
  } catch (error) {
    return naming(name, () => {
      throw error;
    });
  } finally {
    await content?.return(undefined);
  }
}
