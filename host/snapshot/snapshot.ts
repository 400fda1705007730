import { InputError } from "./errors.js";
import type { Snapshot, Source } from "./generated/snapshot.js";
import validator from "./generated/snapshot.validator.js";
import { VERSION } from "./generated/version.js";
import { assertValid, parseJson } from "./validate.js";

export type {
  Call,
  ConfigPiece,
  LibraryData,
  Snapshot,
  Source,
  SourceStatus,
  SysfsData,
  SysfsFunction,
  TextData,
} from "./generated/snapshot.js";
export { VERSION };

export const FORMAT = "hopscope-snapshot";
export const FORMAT_VERSION = 1;

export function createSnapshot(
  sources: Source[],
  header: Partial<Pick<Snapshot, "time" | "host" | "context">> = {},
): Snapshot {
  const { time = null, host = null, context = {} } = header;
  return { format: FORMAT, version: FORMAT_VERSION, time, host, collector: `hopscope ${VERSION}`, context, sources };
}

export function validateSnapshot(value: unknown): Snapshot {
  const { format, version } = (value ?? {}) as { format?: unknown; version?: unknown };
  if (format === FORMAT && typeof version === "number" && version > FORMAT_VERSION) {
    throw new InputError(
      `snapshot format version ${version} is newer than this release reads (${FORMAT_VERSION}); upgrade hopscope`,
    );
  }
  assertValid<Snapshot>(validator, value, "snapshot");
  return value;
}

export function parseSnapshot(text: string): Snapshot {
  return validateSnapshot(parseJson(text));
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Keys are sorted, so that two snapshots of one machine give a short text diff. `compact` gives one line. */
export function serializeSnapshot(snapshot: Snapshot, { compact = false }: { compact?: boolean } = {}): string {
  return `${JSON.stringify(validateSnapshot(snapshot), withSortedKeys, compact ? undefined : "\t")}\n`;
}
