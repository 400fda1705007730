// What differs when all of hopscope is one executable file.

/** The first argument that makes the executable a collector's child, as it has no script to name. */
export const CHILD_ARGUMENT = "--collect-child";

export function isExecutable(): boolean {
  return process.getBuiltinModule("node:sea").isSea();
}

/** A file that was built into the executable. */
export function embeddedFile(name: string): Buffer {
  return Buffer.from(process.getBuiltinModule("node:sea").getAsset(name));
}
