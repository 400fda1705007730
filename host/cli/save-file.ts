// Writing to a named file, with nothing lost of what was there.
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { InputError } from "../snapshot/errors.js";
import { writeStream } from "./streams.js";

const WRITE_BITS = 0o222;

/** Where the links lead, whether or not a file is there yet; or the descriptor that `/dev/stdout` and its like name. */
function destination(file: string): string | number {
  const folder = realpathSync.native(dirname(file));
  if (folder === "/dev/fd" || folder === `/proc/${process.pid}/fd`) return Number(basename(file));
  const path = join(folder, basename(file));
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  const link = readlinkSync(path);
  return destination(isAbsolute(link) ? link : `${folder}/${link}`);
}

/** False where only root could give the new file the old one's owner. */
function inherit(descriptor: number, { uid, gid, mode }: Stats): boolean {
  const own = fstatSync(descriptor);
  try {
    if (own.uid !== uid || own.gid !== gid) fchownSync(descriptor, uid, gid);
    if (own.mode !== mode) fchmodSync(descriptor, mode);
    return true;
  } catch {
    return false;
  }
}

/** Writes beside the target and renames, so that a reader, a kill or a full disk never meets half a file. */
function replaceFile(target: string, contents: string | Uint8Array, old?: Stats): void {
  const temporary = join(
    dirname(target),
    `.${basename(target).slice(0, 200)}.${Math.random().toString(36).slice(2)}.tmp`,
  );
  const descriptor = openSync(temporary, "wx", old?.mode);
  let isAlike = false;
  try {
    try {
      writeFileSync(descriptor, contents);
      isAlike = !old || inherit(descriptor, old);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    if (isAlike) renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
  // Somebody else's file stays theirs, and the trial has shown that there is room.
  if (!isAlike) writeFileSync(target, contents);
}

export function saveFile(file: string, contents: string | Uint8Array): void {
  // This also refuses a loop of links.
  const old = statSync(file, { throwIfNoEntry: false });
  // A device or a named pipe cannot be replaced.
  const target = old && !old.isFile() && !old.isSocket() ? undefined : destination(file);
  if (typeof target === "number") writeStream(target, contents);
  else if (target === undefined || old?.isSocket() || /[/\\]$/.test(file)) writeFileSync(file, contents);
  else {
    if (old && !(old.mode & WRITE_BITS)) throw new InputError("cannot write: the file is read-only");
    if (old) accessSync(target, constants.W_OK);
    replaceFile(target, contents, old);
  }
}
