// The files of an archive or a folder as one machine: a saved sysfs, tools' outputs, or both.

import { InputError, naming } from "../../snapshot/errors.js";
import type { Snapshot, Source, TextData } from "../../snapshot/generated/snapshot.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { createSnapshot } from "../../snapshot/snapshot.js";
import { archiveTree } from "../../sources/archive/index.js";
import type { Member } from "../../sources/archive/tar.js";
import { sourceModules } from "../../sources/index.js";
import { readSavedTree, savedHeader } from "../../sources/sysfs/walk.js";
import { cleanPaste, excerpt, linesBefore } from "../../sources/text/paste.js";
import type { OpenOptions } from "./text.js";
import { SNAPSHOT_MARK, settle, sourcesIn } from "./text.js";

/** What the walk of sysfs may ask for. */
const TREE_FILE = /(^|\/)(sys(\/(?!fs\/|kernel\/(?!iommu))|$)|proc\/(cpuinfo|cmdline|sys\/kernel\/|driver\/))/;
/** A sosreport has copies of these folders, and what each command printed under `sos_commands`. */
const SYSTEM_FILE = /(^|\/)(sys|proc|var|etc|usr|lib|lib64|run|boot|dev|sos_\w+)\//;
const COMMAND_FILE = /(?:^|\/)sos_commands\/(?:.*\/)?([^/]+)$/;
const [LARGEST_TREE_FILE, WINDOW_CHARACTERS, WINDOW_LINES] = [1 << 23, 1 << 23, 500_000];

/** Takes a file's bytes a piece at a time. */
export interface Sink {
  push(bytes: Uint8Array): void;
  end(): void;
}

export class Bundle {
  private readonly tree: Member[] = [];
  private readonly sources: Source[] = [];
  private isSosreport = false;
  private host?: string;
  private keptBytes = 0;
  private texts = 0;

  constructor(
    private readonly origin: string,
    private readonly options: OpenOptions = {},
  ) {}

  /** Where a member's bytes go; nowhere if it is of no use. */
  member({ path, type, target }: Omit<Member, "data">, size: number): Sink | undefined {
    if (path.split("/").includes(".."))
      throw new InputError(`the archive has a path that climbs out of it: ${excerpt(path)}`);
    const command = COMMAND_FILE.exec(path)?.[1];
    this.isSosreport ||= command !== undefined;
    if (command === "hostname") {
      const push = (bytes: Uint8Array): void => {
        this.host ??= /^[\w.-]{1,253}$/m.exec(new TextDecoder().decode(bytes.subarray(0, 256)))?.[0];
      };
      return { push, end() {} };
    }
    if (TREE_FILE.test(path)) {
      if (size > LARGEST_TREE_FILE) return undefined;
      this.keep(size + path.length + target.length);
      const data = new Uint8Array(size);
      enforceLimit("archiveEntries", this.tree.push({ path, type, target, data }), "files in an archive");
      let at = 0;
      return {
        push: (bytes) => {
          data.set(bytes.subarray(0, size - at), at);
          at = Math.min(at + bytes.length, size);
        },
        end() {},
      };
    }
    const isOutput = command ? sourceModules().some(({ savedAs }) => savedAs?.test(command)) : !SYSTEM_FILE.test(path);
    return type === "file" && isOutput ? this.text(`${this.origin}: ${path}`) : undefined;
  }

  private keep(bytes: number): void {
    this.keptBytes += bytes;
    enforceLimit("fileBytes", this.keptBytes, "bytes that are kept of a bundle");
  }

  /** A long text is searched a window at a time, each ending at a blank line where it has one. */
  text(origin: string): Sink {
    enforceLimit("archiveTexts", ++this.texts, "tools' outputs in an archive");
    const decoder = new TextDecoder();
    let [pending, lines, skipped] = ["", 0, 0];
    const search = (length: number): void => {
      const text = pending.slice(0, length);
      const found = SNAPSHOT_MARK.test(text)
        ? []
        : naming(origin, () =>
            sourcesIn(text, cleanPaste(text), skipped > 0 ? `${origin}, after line ${skipped}` : origin, this.options),
          );
      for (const { data } of found) this.keep((data as TextData | null)?.text.length ?? 0);
      this.sources.push(...found);
      pending = pending.slice(length);
      const left = linesBefore(pending, pending.length);
      [lines, skipped] = [left, skipped + lines - left];
    };
    return {
      push(bytes) {
        for (let at = 0; at < bytes.length; at += 1 << 16) {
          const piece = decoder.decode(bytes.subarray(at, at + (1 << 16)), { stream: true });
          pending += piece;
          lines += linesBefore(piece, piece.length);
          if (pending.length < WINDOW_CHARACTERS && lines < WINDOW_LINES) continue;
          const ends = [pending.lastIndexOf("\n\n") + 2, pending.lastIndexOf("\n") + 1];
          search(ends.find((end) => end > pending.length / 2) ?? pending.length);
        }
      },
      end: () => search(pending.length),
    };
  }

  finish(): Snapshot {
    const tree = archiveTree(this.tree);
    // A sosreport copies only some devices' folders, which would read as the whole bus.
    const isUsable = tree && (!this.isSosreport || tree.list("sys/bus/pci/devices")?.length);
    const saved = isUsable ? readSavedTree(tree, this.origin) : createSnapshot([], tree && savedHeader(tree));
    const sources = [...saved.sources, ...this.sources];
    if (sources.length === 0)
      throw new InputError("it has no sys/devices folder, and no tool's output that hopscope reads");
    return settle({ ...saved, host: saved.host ?? this.host ?? null, sources });
  }
}
