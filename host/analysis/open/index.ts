import { InputError, naming } from "../../snapshot/errors.js";
import { enforceJsonLimits, mayHaveTooManyValues } from "../../snapshot/json-limits.js";
import { enforceLimit } from "../../snapshot/limits.js";
import {
  createSnapshot,
  FORMAT,
  parseSnapshot,
  type Snapshot,
  type Source,
  validateSnapshot,
} from "../../snapshot/snapshot.js";
import { parseJson } from "../../snapshot/validate.js";
import { decompress } from "../../sources/archive/decompress.js";
import { archiveTree } from "../../sources/archive/index.js";
import type { Member } from "../../sources/archive/tar.js";
import { isTar, readTar } from "../../sources/archive/tar.js";
import { moduleOf, SOURCE_MODULES } from "../../sources/index.js";
import libraries from "../../sources/libraries.cjs";
import { readSavedTree } from "../../sources/sysfs/walk.js";
import { cleanPaste, jsonWithin } from "../../sources/text/paste.js";
import { editLines } from "../../sources/text/spans.js";

/** Keys are sorted, so a snapshot that is cut off early still has the first of these. */
const SNAPSHOT_MARK = /"collector"\s*:\s*"hopscope|"format"\s*:\s*"hopscope-snapshot"/;

const SYSTEM_FILE = /(^|\/)(sys|proc|var|etc)\//;

function knownFormats(): string {
  const titles = SOURCE_MODULES.filter((module) => module.recognise).map((module) => module.title);
  return `hopscope reads its own snapshots, tar archives of sysfs (plain, gzip or bzip2), ${titles.join(", ")}`;
}

/** The usual case, which must cost no more than parsing: a snapshot just as it was written. */
function asSnapshot(text: string): Snapshot | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  const couldBeTooMany = mayHaveTooManyValues(text);
  if (couldBeTooMany) enforceJsonLimits(text);
  let value: { format?: unknown };
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (value.format !== FORMAT) return undefined;
  const snapshot = validateSnapshot(value);
  // The schema bounds the nesting of every source but one of an unknown kind.
  const isKnown = ({ kind }: Source): boolean => SOURCE_MODULES.some((module) => module.kind === kind);
  if (!couldBeTooMany && !snapshot.sources.every(isKnown)) enforceJsonLimits(text);
  return snapshot;
}

function importText(text: string, origin: string): Snapshot {
  const cleaned = cleanPaste(text);
  if (!/\S/.test(cleaned)) throw new InputError("the file is empty");
  if (SNAPSHOT_MARK.test(cleaned)) return parseSnapshot(jsonWithin(cleaned));

  const sources = sourcesIn(text, cleaned, origin);
  if (sources.length === 0) {
    const isJson = /^\s*[{[]\s*(["{[\]}]|$)/.test(cleaned);
    if (isJson) parseJson(cleaned);
    const what = isJson ? `JSON, but not a snapshot (it lacks "format": "${FORMAT}")` : "not a known format";
    throw new InputError(`${what}; ${knownFormats()}`);
  }
  return settle(createSnapshot(sources));
}

/** One text may hold the output of several tools. */
function sourcesIn(text: string, cleaned: string, origin: string): Source[] {
  const lines = cleaned.split("\n");
  return SOURCE_MODULES.filter((module) => module.recognise?.(cleaned)).map((module) => {
    const found = new Uint8Array(lines.length);
    for (const [first, last] of module.find?.(lines) ?? [[0, lines.length]]) found.fill(1, first, last + 1);
    const kept = editLines(cleaned, (line, index) => (found[index] ? line : undefined));
    return { kind: module.kind, origin, status: "ok", data: { text: kept === cleaned ? text : kept } };
  });
}

/** Reading now refuses a damaged file before anything is saved. */
function settle(snapshot: Snapshot): Snapshot {
  const hosts = snapshot.sources.map((source) => moduleOf(source)?.read(source, snapshot).system?.host);
  return { ...snapshot, host: snapshot.host ?? hosts.find(Boolean) ?? null };
}

/** A saved sysfs, and tools' outputs beside it or alone. */
function openMembers(members: Member[], origin: string): Snapshot {
  const tree = archiveTree(members);
  const saved = tree ? readSavedTree(tree, origin) : createSnapshot([]);
  for (const { path, data } of members.filter(({ path }) => !SYSTEM_FILE.test(path))) {
    const text = libraries.encoding().legacyHookDecode(data);
    saved.sources.push(...sourcesIn(text, cleanPaste(text), `${origin}: ${path}`));
  }
  if (saved.sources.length === 0) throw new InputError("the archive has no sys/devices folder, and no tool's output");
  return settle(saved);
}

function openBytes(input: Uint8Array, origin: string): Snapshot {
  const bytes = decompress(input);
  if (isTar(bytes)) return openMembers([...readTar(bytes)], origin);
  const text = new TextDecoder().decode(bytes);
  const snapshot = asSnapshot(text);
  if (snapshot) return snapshot;
  // Before a second copy is made. As UTF-16 it has half as many.
  enforceLimit("textCharacters", text.length / 2, "characters of text");
  return importText(libraries.encoding().legacyHookDecode(bytes), origin);
}

/**
 * Opens a snapshot, or wraps an archive of sysfs or a tool's output as one. The format is told from the content;
 * `name` is only for messages and for the source's origin. Throws `InputError`.
 */
export function open(input: Uint8Array | string, name = "input"): Snapshot {
  return naming(name, () => {
    enforceLimit("fileBytes", input.length, "bytes");
    return typeof input === "string" ? (asSnapshot(input) ?? importText(input, name)) : openBytes(input, name);
  });
}
