// Where files come from: the page itself, a drop, the picker and the clipboard.
import { embedded } from "./client.js";
import type { Input } from "./worker/inputs.js";
import type { Sorted } from "./worker/workspace.js";

interface Examples {
  examples: { title: string; fleet?: string; snapshots: string[]; network?: string[] }[];
  /** Each file by its name: gzipped, in base64. */
  packed: Record<string, string>;
}

export const reportContents = (): Sorted => JSON.parse(embedded("contents"));

export function examples(): [title: string, contents: Sorted][] {
  const { examples, packed }: Examples = JSON.parse(embedded("examples"));
  const inputs = (names: string[] = []): Input[] => names.map((name) => ({ name, packed: packed[name] }));
  return examples.map(({ title, fleet, snapshots, network }) => [
    title,
    { fleet, snapshots: inputs(snapshots), network: inputs(network) },
  ]);
}

const fileInput = (name: string, file: File): Input => ({ name, content: file, modified: file.lastModified });

export const fileInputs = (files: Iterable<File>): Input[] =>
  [...files].map((file) => fileInput(file.webkitRelativePath || file.name, file));

export const pastedInputs = (text: string): Input[] => (text.trim() ? [{ name: "pasted text", content: text }] : []);

export function transferredInputs(data: DataTransfer): Input[] {
  return data.files.length > 0 ? fileInputs(data.files) : pastedInputs(data.getData("text/plain"));
}

async function entryInputs(entry: FileSystemEntry): Promise<Input[]> {
  if (entry.isFile) {
    const content = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [fileInput(entry.fullPath.slice(1), content)];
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
  if (handle.kind === "file") return [fileInput(name, await handle.getFile())];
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
