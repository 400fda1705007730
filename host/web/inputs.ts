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

export function pastedInputs(data: DataTransfer): Input[] {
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

export async function droppedInputs(data: DataTransfer): Promise<{ inputs: Input[]; isFolder: boolean }> {
  const entries = [...data.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return { inputs: pastedInputs(data), isFolder: false };
  return { inputs: (await Promise.all(entries.map(entryInputs))).flat(), isFolder: true };
}
