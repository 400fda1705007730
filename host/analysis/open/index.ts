import { InputError, naming } from "../../snapshot/errors.js";
import { enforceJsonLimits, mayHaveTooManyValues } from "../../snapshot/json-limits.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { createSnapshot, FORMAT, parseSnapshot, type Snapshot, validateSnapshot } from "../../snapshot/snapshot.js";
import { parseJson } from "../../snapshot/validate.js";
import { decompress } from "../../sources/archive/decompress.js";
import { isTar, readTar } from "../../sources/archive/tar.js";
import { moduleOf } from "../../sources/index.js";
import { isCabling } from "../../sources/network/index.js";
import { cleanPaste, decodeText, jsonWithin } from "../../sources/text/paste.js";
import { Bundle } from "./bundle.js";
import type { OpenOptions } from "./text.js";
import { hostsIn, SNAPSHOT_MARK, settle, sourcesIn } from "./text.js";

const MOST_TELLING = "the output of `hopscope collect`, `sudo lspci -vvvnn` or `nvidia-smi topo -m` tells most";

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
  if (!couldBeTooMany && !snapshot.sources.every(moduleOf)) enforceJsonLimits(text);
  return snapshot;
}

function importText(text: string, origin: string, options: OpenOptions): Snapshot {
  const cleaned = cleanPaste(text);
  if (!/\S/.test(cleaned)) throw new InputError("the file is empty");
  const snapshots = cleaned.match(/"format"\s*:\s*"hopscope-snapshot"/g)?.length ?? 0;
  if (snapshots > 1)
    throw new InputError(`it holds ${snapshots} snapshots, not one; \`hopscope fleet\` reads many, each on one line`);
  if (SNAPSHOT_MARK.test(cleaned)) return parseSnapshot(jsonWithin(cleaned));

  const sources = sourcesIn(text, cleaned, origin, options);
  if (sources.length === 0) {
    const isJson = /^\s*[{[]\s*(["{[\]}]|$)/.test(cleaned);
    if (isJson) parseJson(cleaned);
    if (isCabling(cleaned))
      throw new InputError("it lists a fabric and no one machine; give it to `hopscope network`, or with --network");
    const what = isJson ? `JSON, but not a snapshot (it lacks "format": "${FORMAT}")` : "not a known format";
    throw new InputError(`${what}; ${MOST_TELLING}`);
  }
  return settle(createSnapshot(sources));
}

function openTar(tar: Uint8Array, origin: string, options: OpenOptions): Snapshot {
  const bundle = new Bundle(origin, options);
  for (const member of readTar(tar)) {
    const sink = bundle.member(member, member.data.length);
    sink?.push(member.data);
    sink?.end();
  }
  return bundle.finish();
}

function openBytes(input: Uint8Array, origin: string, options: OpenOptions): Snapshot {
  const bytes = decompress(input);
  if (isTar(bytes)) return openTar(bytes, origin, options);
  const text = new TextDecoder().decode(bytes);
  const snapshot = asSnapshot(text);
  if (snapshot) return snapshot;
  // Before a second copy is made. As UTF-16 it has half as many.
  enforceLimit("textCharacters", text.length / 2, "characters of text");
  return importText(decodeText(bytes), origin, options);
}

/**
 * Opens a snapshot, or wraps an archive of sysfs or a tool's output as one. The format is told from the content;
 * `name` is only for messages and for the source's origin. Throws `InputError`.
 */
export function open(input: Uint8Array | string, name = "input", options: OpenOptions = {}): Snapshot {
  return naming(name, () => {
    enforceLimit("fileBytes", input.length, "bytes");
    return typeof input === "string"
      ? (asSnapshot(input) ?? importText(input, name, options))
      : openBytes(input, name, options);
  });
}

/** One snapshot for each host of a log that covers several; else just what `open` gives. */
export function openAll(text: string, name = "input"): Snapshot[] {
  const hosts = naming(name, () => hostsIn(text));
  return hosts.length > 0 ? hosts.map((host) => ({ ...open(text, name, { choose: host }), host })) : [open(text, name)];
}
