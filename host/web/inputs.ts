// Where files come from: the page itself, a drop, the picker and the clipboard.
import { embedded } from "./client.js";
import type { Input } from "./worker/files.js";

export interface Example {
  name: string;
  title: string;
  /** Gzipped, in base64. */
  data: string;
}

export const reportInputs = (): Input[] => JSON.parse(embedded("snapshots"));
export const examples = (): Example[] => JSON.parse(embedded("examples"));

export function exampleInput({ name, data }: Example): Input {
  return { name, content: new Blob([Uint8Array.from(atob(data), (character) => character.charCodeAt(0))]) };
}

export function fileInputs(files: Iterable<File>): Input[] {
  return [...files].map((file) => ({ name: file.webkitRelativePath || file.name, content: file }));
}

export function transferredInputs(data: DataTransfer): Input[] {
  const text = data.getData("text/plain");
  return data.files.length > 0 ? fileInputs(data.files) : text.trim() ? [{ name: "pasted text", content: text }] : [];
}

async function entryInputs(entry: FileSystemEntry): Promise<Input[]> {
  if (entry.isFile) {
    const content = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), content }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const inputs: Input[] = [];
  // A reader gives a batch at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return inputs;
    for (const found of await Promise.all(batch.map(entryInputs))) inputs.push(...found);
  }
}

/** The parts of the File System Access API that the DOM's types leave out. */
type Handle = FileSystemFileHandle | { kind: "directory"; name: string; values(): AsyncIterable<Handle> };
type DroppedItem = DataTransferItem & { getAsFileSystemHandle?(): Promise<Handle | null> };

async function handleInputs(handle: Handle | null, folder = ""): Promise<Input[]> {
  if (!handle) return [];
  const name = folder + handle.name;
  if (handle.kind === "file") return [{ name, content: await handle.getFile() }];
  const found: Promise<Input[]>[] = [];
  for await (const child of handle.values()) found.push(handleInputs(child, `${name}/`));
  return (await Promise.all(found)).flat();
}

/** Undefined if no folder was dropped. */
export function droppedFolder(data: DataTransfer): Promise<Input[]> | undefined {
  const items: DroppedItem[] = [...data.items].filter((item) => item.webkitGetAsEntry());
  if (!items.some((item) => item.webkitGetAsEntry()?.isDirectory)) return undefined;
  // On a page from file://, Chromium lists a folder only through its handle. Other browsers have only entries.
  const found = items.map(
    (item) =>
      item.getAsFileSystemHandle?.().then((handle) => handleInputs(handle)) ??
      entryInputs(item.webkitGetAsEntry() as FileSystemEntry),
  );
  return Promise.all(found).then(
    (lists) => lists.flat(),
    (error: Error) => Promise.reject(new Error(`the folder could not be listed (${error.message}); try "Open folder"`)),
  );
}
