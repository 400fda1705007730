// Sysfs is mostly symbolic links with long names. The tar libraries that keep those are asynchronous or need Node.
import { InputError } from "../../snapshot/errors.js";

export interface Member {
  path: string;
  type: "file" | "folder" | "symlink" | "hardlink";
  target: string;
  data: Uint8Array;
}

const BLOCK = 512;
/** Where each field of a header starts and ends (POSIX ustar). */
const FIELDS = {
  name: [0, 100],
  size: [124, 136],
  checksum: [148, 156],
  type: [156, 157],
  target: [157, 257],
  magic: [257, 263],
  prefix: [345, 500],
} as const;
const TYPES: Record<string, Member["type"] | undefined> = {
  "": "file",
  0: "file",
  1: "hardlink",
  2: "symlink",
  5: "folder",
};

export function isTar(bytes: Uint8Array): boolean {
  const [start] = FIELDS.magic;
  return String.fromCharCode(...bytes.subarray(start, start + 5)) === "ustar";
}

function checksum(header: Uint8Array): number {
  const [start, end] = FIELDS.checksum;
  let sum = 0;
  for (let at = 0; at < BLOCK; at++) sum += at >= start && at < end ? 0x20 : header[at];
  return sum;
}

/** Entries of a ustar, GNU or pax archive. */
export function* readTar(bytes: Uint8Array): Generator<Member> {
  const decoder = new TextDecoder();
  const text = (piece: Uint8Array): string => {
    const end = piece.indexOf(0);
    return decoder.decode(end < 0 ? piece : piece.subarray(0, end));
  };
  let long: { path?: string; target?: string } = {};
  for (let at = 0; ; ) {
    if (at + BLOCK > bytes.length) throw new InputError("the tar archive is cut off");
    const header = bytes.subarray(at, at + BLOCK);
    if (header.every((byte) => byte === 0)) return;
    const field = (name: keyof typeof FIELDS): string => text(header.subarray(...FIELDS[name]));
    const size = Number.parseInt(field("size"), 8);
    if (Number.parseInt(field("checksum"), 8) !== checksum(header) || !(size >= 0)) {
      throw new InputError(`the tar archive is damaged at byte ${at}`);
    }
    const data = bytes.subarray(at + BLOCK, at + BLOCK + size);
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;

    const flag = field("type");
    if (flag === "L") long.path = text(data);
    else if (flag === "K") long.target = text(data);
    else if (flag === "x") {
      for (const [, key, value] of text(data).matchAll(/^\d+ (path|linkpath)=(.*)$/gm)) {
        long[key === "path" ? "path" : "target"] = value;
      }
    } else {
      // GNU's magic ends in a space, and it keeps other things where POSIX has the prefix.
      const prefix = field("magic") === "ustar" ? field("prefix") : "";
      const path = long.path ?? (prefix ? `${prefix}/${field("name")}` : field("name"));
      const type = TYPES[flag];
      if (type) yield { path, type, target: long.target ?? field("target"), data };
      long = {};
    }
  }
}
