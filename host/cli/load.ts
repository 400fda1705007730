// From the files on a command line to one machine.

import { closeSync, fstatSync, lstatSync, openSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { analyze } from "../analysis/join/analyze.js";
import { merge } from "../analysis/join/merge.js";
import { Bundle } from "../analysis/open/bundle.js";
import { open } from "../analysis/open/index.js";
import { needsStream, openStream } from "../analysis/open/stream.js";
import type { OpenOptions } from "../analysis/open/text.js";
import type { Machine } from "../core/machine.js";
import { InputError, naming } from "../snapshot/errors.js";
import type { Snapshot } from "../snapshot/generated/snapshot.js";
import { chunksOf, displayName, isSosreport, noteInput, readAll, withDescriptor, withFile } from "./io.js";

/** Links are not followed, so nothing outside the folder is read. */
function addFolder(bundle: Bundle, root: string, folder: string): void {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = folder + entry.name;
    const file = join(root, path);
    if (entry.isDirectory()) addFolder(bundle, root, `${path}/`);
    else if (entry.isSymbolicLink()) bundle.member({ path, type: "symlink", target: readlinkSync(file) }, 0);
    else if (entry.isFile()) {
      const sink = bundle.member({ path, type: "file", target: "" }, lstatSync(file).size);
      if (!sink) continue;
      noteInput(file);
      withDescriptor(file, (descriptor) => {
        for (const chunk of chunksOf(descriptor)) sink.push(chunk);
      });
      sink.end();
    }
  }
}

export function openSosreport(folder: string, options: OpenOptions = {}): Snapshot {
  return withFile(folder, "read", () => {
    const bundle = new Bundle(folder, options);
    addFolder(bundle, folder, "");
    return bundle.finish();
  });
}

async function openFile(file: string, options: OpenOptions): Promise<Snapshot> {
  if (file !== "-" && isSosreport(file)) return openSosreport(file, options);
  noteInput(file);
  const reading = <T>(action: () => T): T => withFile(file, "read", action);
  const descriptor = file === "-" ? 0 : reading(() => openSync(file, "r"));
  try {
    const stats = fstatSync(descriptor);
    if (stats.isDirectory())
      throw new InputError(
        `${displayName(file)}: it is a folder; name one machine's files, or give it to \`hopscope fleet\``,
      );
    const [head = Buffer.alloc(0)] = reading(() => [chunksOf(descriptor).next().value as Buffer | undefined]);
    // A pipe has no size, and one that fills the first read may be long.
    if (!needsStream(head, stats.isFile() ? stats.size : head.length < 1 << 14 ? head.length : Infinity)) {
      return open(
        reading(() => readAll(descriptor, head)),
        displayName(file),
        options,
      );
    }
    const rest = chunksOf(descriptor);
    function* chunks(): Generator<Uint8Array> {
      for (let chunk: Buffer | undefined = head; chunk; chunk = reading(() => rest.next().value)) yield chunk;
    }
    return await openStream(chunks(), displayName(file), options);
  } finally {
    if (file !== "-") closeSync(descriptor);
  }
}

type Files = string | string[] | undefined;

/** Snapshots or any importable files, all of one machine; with none, this machine. */
export async function loadSnapshot(files: Files, options: OpenOptions = {}): Promise<Snapshot> {
  const names = [files ?? []].flat();
  if (names.length === 0) return (await import("../collect/index.js")).collect();
  if (names.filter((file) => file === "-").length > 1) throw new InputError("standard input can be read only once");
  const snapshots: Snapshot[] = [];
  for (const file of names) snapshots.push(await openFile(file, options));
  return merge(snapshots);
}

export async function loadMachine(files: Files, options: OpenOptions = {}): Promise<Machine> {
  const snapshot = await loadSnapshot(files, options);
  const names = [files ?? []].flat();
  return names.length > 1
    ? analyze(snapshot)
    : naming(names.map(displayName)[0] ?? "this machine", () => analyze(snapshot));
}
