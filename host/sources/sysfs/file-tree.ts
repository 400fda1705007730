/**
 * A file system as the sysfs walk needs it: a disk, or an archive in memory. Paths are relative to its root
 * and may pass through symbolic links. A path that does not exist gives `undefined`; any other failure
 * throws an error with a `code` such as `EACCES`.
 */
export interface FileTree {
  list(path: string): string[] | undefined;
  readText(path: string): string | undefined;
  readLink(path: string): string | undefined;
  /** Lends `use` a way to read ranges of the file; a read past the end comes back short. */
  withFile<T>(path: string, use: (read: (offset: number, length: number) => Uint8Array) => T): T | undefined;
}
