// From what the page was given to bytes, and what sort of file each is.

import { parsePolicy } from "../../analysis/check/policy.js";
import { Bundle } from "../../analysis/open/bundle.js";
import { jsonLines, plainChunks } from "../../analysis/open/json-lines.js";
import { needsStream, openStream } from "../../analysis/open/stream.js";
import { SNAPSHOT_MARK } from "../../analysis/open/text.js";
import { analyze, InputError, isCabling, LIMITS, type Machine, open, type Policy } from "../../api/index.js";
import { groupBy } from "../../model/collections.js";
import type { EmbeddedFile } from "../../render/report.js";
import { naming } from "../../snapshot/errors.js";
import type { Snapshot } from "../../snapshot/generated/snapshot.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { isGzip } from "../../sources/archive/decompress.js";
import { fromBase64 } from "../base64.js";

/** Only workers have it, and the DOM's types leave it out. */
declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

export interface Input extends Omit<EmbeddedFile, "content"> {
  content?: Blob | string;
  /** When the file was last written. */
  modified?: number;
  /** For an unpacked sosreport: its files. */
  members?: Input[];
}

const [FIRST_CHUNK_BYTES, CHUNK_BYTES] = [1 << 17, 1 << 20];
const LISTING_HEAD_BYTES = 1 << 22;
const SOSREPORT = /^(.+?)\/sos_commands\//;

function blobBytes(blob: Blob): Uint8Array {
  enforceLimit("fileBytes", blob.size, "bytes");
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
  } catch {
    throw new InputError("it cannot be read, or has changed since it was opened");
  }
}

function* chunksOf(blob: Blob): Generator<Uint8Array> {
  for (let [start, end] = [0, FIRST_CHUNK_BYTES]; start < blob.size; [start, end] = [end, end + CHUNK_BYTES]) {
    yield blobBytes(blob.slice(start, end));
  }
}

export function contentOf({ name, content = "", packed, failure }: Input): Uint8Array | string {
  return naming(name, () => {
    if (failure !== undefined) throw new InputError(failure);
    return packed ? fromBase64(packed) : typeof content === "string" ? content : blobBytes(content);
  });
}

export function snapshotOf(input: Input): Snapshot {
  const { name, members } = input;
  if (!members) return open(contentOf(input), name);
  return naming(name, () => {
    const bundle = new Bundle(name);
    for (const member of members) {
      const blob = new Blob([member.content ?? ""]);
      const sink = bundle.member({ path: member.name.slice(name.length + 1), type: "file", target: "" }, blob.size);
      for (const chunk of sink ? chunksOf(blob) : []) sink?.push(chunk);
      sink?.end();
    }
    return bundle.finish();
  });
}

/** As `snapshotOf`, but a large archive is streamed. */
export async function readMachine(input: Input): Promise<Machine> {
  const { name, content } = input;
  const isStream = content instanceof Blob && needsStream(blobBytes(content.slice(0, 4096)), content.size);
  const snapshot = isStream ? await openStream(content.stream(), name) : snapshotOf(input);
  return naming(name, () => analyze(snapshot));
}

/** What is wrong with a file is told when it is opened, not when it is looked into. */
function peek<Found>({ content }: Input, look: (blob: Blob) => Found): Found | undefined {
  try {
    return content === undefined ? undefined : look(new Blob([content]));
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Undefined unless it is JSON Lines. */
export function linesOf(input: Input): Input[] | undefined {
  return peek(input, (blob) => {
    const lines = jsonLines(chunksOf(blob), input.name);
    const plain =
      lines && isGzip(blobBytes(blob.slice(0, 2)))
        ? new Blob(Array.from(plainChunks(chunksOf(blob)), (chunk) => new Blob([chunk as BlobPart])))
        : blob;
    return lines?.map(({ name, range: [offset, length] }) => ({
      name,
      content: plain.slice(offset, offset + length),
      isNested: input.isNested,
    }));
  });
}

/** Whether it is what ibnetdiscover or iblinkinfo printed. */
export function isListing(input: Input): boolean {
  const head = peek(input, (blob) => plainChunks([blobBytes(blob.slice(0, 1 << 14))]).next().value);
  if (!head || head[0] === 0x7b) return false;
  return isCabling(head) || Boolean(peek(input, (blob) => isCabling(blobBytes(blob.slice(0, LISTING_HEAD_BYTES)))));
}

export const policyOf = (input: Input): Policy => parsePolicy(contentOf(input), input.name);

/** By its content; a file that is named as one is one too, so that its mistakes are told as a policy's. */
export function isPolicy(input: Input): boolean {
  const text = peek(input, (blob) => blob.size <= LIMITS.policyCharacters && new TextDecoder().decode(blobBytes(blob)));
  if (!text || SNAPSHOT_MARK.test(text)) return false;
  if (/\.ya?ml$|policy[^/]*\.json$/i.test(input.name)) return true;
  return /\bversion"?\s*:\s*1\b/.test(text) && peek(input, () => policyOf(input)) !== undefined;
}

/** A folder's files as the commands take them: in order, without those still being written, a sosreport as one. */
export function folderInputs(files: Input[]): Input[] {
  const shown = files.filter(({ name }) => !name.includes("/."));
  // A browser gives no links, which sysfs is made of, so only the commands' outputs are of use.
  const reports = groupBy(shown, ({ name }) => SOSREPORT.exec(name)?.[1]);
  const roots = [...reports.keys()].filter((root) => root !== undefined);
  return [
    ...roots.map((name) => ({ name, members: reports.get(name) })),
    ...shown.filter(({ name }) => !roots.some((root) => name.startsWith(`${root}/`))),
  ]
    .map((input) => ({ ...input, isNested: input.name.split("/").length > 2 }))
    .sort((a, b) => +a.isNested - +b.isNested || (a.name < b.name ? -1 : 1));
}
