import { closeSync, constants, openSync, readdirSync, readlinkSync, readSync } from "node:fs";
import type { FileTree } from "../sources/sysfs/file-tree.js";

/** No file that the walk reads comes near this, but a saved tree could link to an endless device. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024;
/** For a file under /proc/sys the kernel allocates all that is asked for, and refuses megabytes. */
const READ_BYTES = 16 * 1024;
const SHORT_READ_BYTES = 1024;

function unlessAbsent<T>(action: () => T, absent = ["ENOENT", "ENOTDIR"]): T | undefined {
  try {
    return action();
  } catch (error) {
    if (absent.includes((error as NodeJS.ErrnoException).code as string)) return undefined;
    throw error;
  }
}

function withDescriptor<T>(path: string, use: (descriptor: number) => T): T | undefined {
  // Not blocking, so that a named pipe in a saved tree cannot stop us.
  const descriptor = unlessAbsent(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (descriptor === undefined) return undefined;
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** The file system below `root`, read only. */
export function diskTree(root: string): FileTree {
  const base = root.endsWith("/") ? root : `${root}/`;
  // sysfs reports no true sizes, so one buffer that fits anything serves every read.
  const text = Buffer.allocUnsafeSlow(MAX_TEXT_BYTES);

  function readWhole(descriptor: number): string {
    for (let length = 0; length < text.length; ) {
      const count = readSync(descriptor, text, length, Math.min(READ_BYTES, text.length - length), null);
      length += count;
      // The kernel hands out up to a page at a time, so much less than that is the end.
      if (count < SHORT_READ_BYTES) return text.toString("utf8", 0, length);
    }
    throw Object.assign(new Error("file too large"), { code: "EFBIG" });
  }

  return {
    list: (path) => unlessAbsent(() => readdirSync(base + path)),
    readText: (path) => withDescriptor(base + path, readWhole),
    // EINVAL says that the path is not a link.
    readLink: (path) => unlessAbsent(() => readlinkSync(base + path), ["ENOENT", "ENOTDIR", "EINVAL"]),
    withFile: (path, use) =>
      withDescriptor(base + path, (descriptor) =>
        use((offset, length) => {
          const bytes = Buffer.allocUnsafe(length);
          return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
        }),
      ),
  };
}
