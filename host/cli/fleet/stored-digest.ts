// The digest that `collect --digest` leaves beside a snapshot, so that `fleet` need not open the snapshot.

import { mkdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { digest, type NodeDigest } from "../../analysis/fleet/digest.js";
import { analyze } from "../../analysis/join/analyze.js";
import { open } from "../../analysis/open/index.js";
import { naming } from "../../snapshot/errors.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { readBytes, withFile, writeOutput } from "../io.js";
import { shippedFile } from "../shipped.js";

/** What a digest depends on, besides its snapshot. */
export interface DigestMaker {
  release: string;
  policy: string;
}

interface StoredDigest extends DigestMaker {
  snapshot: { name: string; stamp: string; sha256: string };
  digest: NodeDigest;
}

/** What was wrong with a digest, so that its snapshot was read. */
export type Distrust = "damaged" | "release" | "policy" | "snapshot";

/** Its dot keeps it out of `fleet DIR/*`, and out of the sight of releases that know no digests. */
const FOLDER = ".digests";

const pathFor = (snapshot: string): string => `${dirname(snapshot)}${sep}${FOLDER}${sep}${basename(snapshot)}.digest`;

function sha256(contents: string | Uint8Array): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(contents).digest("hex");
}

/** The version may stay the same between releases, so a release is known by the very code that makes digests. */
export function digestMaker(policy: Policy | undefined): DigestMaker {
  return { release: sha256(shippedFile("fleet-worker.cjs")), policy: policy ? sha256(JSON.stringify(policy)) : "none" };
}

/** Unchanged while the file is. No program can set the time of a change back, as `cp -p` does that of a write. */
export function stampOf(file: string): string {
  const { size, ino, mtimeMs, ctimeMs } = statSync(file);
  return `${size} ${ino} ${mtimeMs} ${ctimeMs}`;
}

/** The file's first field, which covers all that follows it. */
function checksumField(rest: string | Uint8Array): string {
  return `{"crc32":"${process.getBuiltinModule("node:zlib").crc32(rest).toString(16).padStart(8, "0")}",`;
}
const CHECKSUM_BYTES = '{"crc32":"00000000",'.length;

export function digestText(stored: StoredDigest): string {
  const rest = `${JSON.stringify(stored).slice(1)}\n`;
  return checksumField(rest) + rest;
}

/** From the file, and stamped before it is read: another collector may replace it at any moment. */
export function storeDigest(file: string, policy: Policy | undefined): void {
  const stamp = withFile(file, "read", () => stampOf(file));
  const [name, bytes, target] = [basename(file), readBytes(file), pathFor(file)];
  const own = naming(file, () => digest(analyze(open(bytes, file)), name, policy, { forNetwork: true }));
  withFile(dirname(target), "make the folder", () => mkdirSync(dirname(target), { recursive: true }));
  writeOutput(
    target,
    digestText({ ...digestMaker(policy), snapshot: { name, stamp, sha256: sha256(bytes) }, digest: own }),
  );
}

/** Undefined where the snapshot has none. */
export function storedDigest(file: string, maker: DigestMaker): NodeDigest | Distrust | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(pathFor(file));
  } catch {
    return undefined;
  }
  if (bytes.toString("latin1", 0, CHECKSUM_BYTES) !== checksumField(bytes.subarray(CHECKSUM_BYTES))) return "damaged";
  const { release, policy, snapshot, digest: own }: StoredDigest = JSON.parse(bytes.toString());
  if (release !== maker.release) return "release";
  if (policy !== maker.policy) return "policy";
  // A copy has another stamp, and is known by its bytes.
  const isSame = (): boolean => stampOf(file) === snapshot.stamp || sha256(readBytes(file)) === snapshot.sha256;
  return snapshot.name === basename(file) && withFile(file, "read", isSame) ? own : "snapshot";
}
