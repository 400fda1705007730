// Many snapshots in one stream, one to a line. It is read a chunk at a time, since it need not fit in memory.

import { InputError } from "../../snapshot/errors.js";
import { enforceLimit, LIMITS } from "../../snapshot/limits.js";
import { gunzipper, isGzip } from "../../sources/archive/decompress.js";
import { SNAPSHOT_MARK } from "./text.js";

export interface Line {
  name: string;
  /** In the stream as `plainChunks` gives it. */
  range: [offset: number, length: number];
}

const [LINE_FEED, BRACE, BYTE_ORDER_MARK] = [0x0a, 0x7b, 0xef];
/** Room for what a remote shell prints before the first snapshot. */
const PREAMBLE_BYTES = 1 << 16;

/** One JSON value over many lines, as `collect` writes a snapshot. */
const isIndented = (head: Uint8Array): boolean => /^\{\r?\n[ \t]/.test(String.fromCharCode(...head.subarray(0, 4)));

/** The stream, gunzipped if it needs to be. Several gzip files may follow each other. */
export function* plainChunks(chunks: Iterable<Uint8Array>): Generator<Uint8Array> {
  let isPacked: boolean | undefined;
  const output: Uint8Array[] = [];
  const inflater = gunzipper((piece) => void output.push(piece));
  for (const chunk of chunks) {
    isPacked ??= isGzip(chunk);
    if (isPacked) inflater.push(chunk);
    yield* isPacked ? output.splice(0) : [chunk];
  }
  if (isPacked) inflater.end();
}

/**
 * The lines of a stream that is JSON Lines, which it is if two of them each hold an object, and some is a snapshot:
 * a training log and a bzip2 file have lines that start with a brace too. Else undefined. Content cannot
 * tell a fleet of one from a snapshot, so there the name does, or `isExpected`.
 */
export function jsonLines(chunks: Iterable<Uint8Array>, name: string, isExpected = false): Line[] | undefined {
  const least = isExpected || /\.(jsonl|ndjson)(\.gz)?$/i.test(name) ? 0 : 2;
  const lines: Line[] = [];
  let [number, start, offset, objects, first] = [0, 0, 0, 0, 0];
  let hasSnapshot = least === 0;
  const opensObject = (end: number): boolean => (first === BRACE || first === BYTE_ORDER_MARK) && end - start > 5;
  const endLine = (end: number): void => {
    number++;
    if (opensObject(end)) objects++;
    // An empty line may still hold a carriage return.
    if (end - start > 1) lines.push({ name: `${name}:${number}`, range: [start, end - start] });
    enforceLimit("hosts", lines.length, "snapshots");
    start = end + 1;
  };
  try {
    for (const chunk of plainChunks(chunks)) {
      if (offset === 0 && least > 0 && isIndented(chunk)) return undefined;
      for (let from = 0; from < chunk.length; ) {
        if (start === offset + from) first = chunk[from];
        from = chunk.indexOf(LINE_FEED, from) + 1 || Infinity;
        if (from < Infinity) endLine(offset + from - 1);
      }
      offset += chunk.length;
      hasSnapshot ||= SNAPSHOT_MARK.test(new TextDecoder().decode(chunk));
      const patience = objects > 0 || opensObject(offset) ? LIMITS.fileBytes : PREAMBLE_BYTES;
      if ((objects < least || !hasSnapshot) && offset > patience) return undefined;
    }
  } catch (error) {
    if ((objects >= least && hasSnapshot) || !(error instanceof InputError)) throw error;
    return undefined;
  }
  endLine(offset);
  return objects >= least && hasSnapshot ? lines : undefined;
}
