import { sameHost } from "../../model/hosts.js";
import { InputError } from "../../snapshot/errors.js";
import { createSnapshot, type Snapshot, type Source } from "../../snapshot/snapshot.js";
import { findConflict } from "./conflicts.js";

function describe({ host, sources }: Snapshot): string {
  return `${host} (${sources[0]?.origin ?? "no sources"})`;
}

/** Joins several files of one machine into one snapshot that keeps every source. The earliest header wins. */
export function merge(snapshots: readonly Snapshot[]): Snapshot {
  if (snapshots.length === 0) throw new InputError("there is nothing to merge");
  if (snapshots.length === 1) return snapshots[0];

  const named = snapshots.filter((snapshot) => snapshot.host);
  for (const snapshot of named) {
    const other = named.find(({ host }) => !sameHost(host as string, snapshot.host as string));
    if (other) throw new InputError(`cannot merge different machines: ${describe(snapshot)} and ${describe(other)}`);
  }

  const sources = new Map<string, Source>();
  for (const source of snapshots.flatMap((snapshot) => snapshot.sources)) {
    const content = JSON.stringify([source.kind, source.status, source.data]);
    if (!sources.has(content)) sources.set(content, source);
  }
  const merged = createSnapshot([...sources.values()], {
    host: named[0]?.host,
    time: snapshots.find((snapshot) => snapshot.time)?.time,
    context: Object.fromEntries(snapshots.flatMap(({ context }) => Object.entries(context)).reverse()),
  });
  const [a, b, reason] = findConflict(snapshots, merged) ?? [];
  if (reason)
    throw new InputError(
      `${a?.sources[0]?.origin ?? "one file"} and ${b?.sources[0]?.origin ?? "another"} cannot be of one machine: ${reason}`,
    );
  return merged;
}
