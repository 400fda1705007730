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
import { archiveTree, decompress, isTar } from "../../sources/archive/index.js";
import { SOURCE_MODULES } from "../../sources/index.js";
import libraries from "../../sources/libraries.cjs";
import { readSavedTree } from "../../sources/sysfs/walk.js";
import { cleanPaste, jsonWithin } from "../../sources/text/paste.js";

/** Keys are sorted, so a snapshot that is cut off early still has the first of these. */
const SNAPSHOT_MARK = /"collector"\s*:\s*"hopscope|"format"\s*:\s*"hopscope-snapshot"/;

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

  // One paste may hold the output of several tools.
  const modules = SOURCE_MODULES.filter((module) => module.recognise?.(cleaned));
  if (modules.length === 0) {
    const isJson = /^\s*[{[]\s*(["{[\]}]|$)/.test(cleaned);
    if (isJson) parseJson(cleaned);
    const what = isJson ? `JSON, but not a snapshot (it lacks "format": "${FORMAT}")` : "not a known format";
    throw new InputError(`${what}; ${knownFormats()}`);
  }
  const sources = modules.map(({ kind }): Source => ({ kind, origin, status: "ok", data: { text } }));
  const snapshot = createSnapshot(sources);
  // Reading now refuses a damaged file before anything is saved.
  const hosts = modules.map((module, index) => module.read(sources[index], snapshot).system?.host);
  return { ...snapshot, host: hosts.find(Boolean) ?? null };
}

function openBytes(input: Uint8Array, origin: string): Snapshot {
  const bytes = decompress(input);
  if (isTar(bytes)) return readSavedTree(archiveTree(bytes), origin);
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
