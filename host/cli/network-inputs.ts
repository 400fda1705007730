// Listings of fabrics among the files on a command line.

import { existsSync, statSync } from "node:fs";
import type { ReadNodes } from "../analysis/network/index.js";
import type { Cabling } from "../model/cabling.js";
import { InputError } from "../snapshot/errors.js";
import type { Policy } from "../snapshot/generated/policy.js";
import { isGzip } from "../sources/archive/decompress.js";
import { isCabling, openCabling } from "../sources/network/index.js";
import { readFleet } from "./fleet/index.js";
import { chunksOf, displayName, peekStandardInput, readBytes, withDescriptor } from "./io.js";

/** Enough to get past the progress lines that `ibnetdiscover -s` prints first. */
const HEAD_BYTES = 1 << 22;
const PACKED_HEAD_BYTES = 1 << 14;

export const loadCablings = (files: string[]): Cabling[] => {
  if (files.filter((file) => file === "-").length > 1) throw new InputError("standard input can be read only once");
  return files.map((file) => openCabling(readBytes(file), displayName(file)));
};

/** A named pipe cannot be looked into twice, so it is taken for none. */
export function isCablingFile(file: string): boolean {
  if (file !== "-" && !(existsSync(file) && statSync(file).isFile())) return false;
  const head: Buffer | undefined =
    file === "-"
      ? peekStandardInput()
      : withDescriptor(file, (descriptor) => chunksOf(descriptor, 0, HEAD_BYTES).next().value);
  if (!head || !isGzip(head)) return head !== undefined && isCabling(head);
  const { gunzipSync, constants } = process.getBuiltinModule("node:zlib");
  try {
    return isCabling(gunzipSync(head.subarray(0, PACKED_HEAD_BYTES), { finishFlush: constants.Z_SYNC_FLUSH }));
  } catch {
    // Whoever reads it next says what is wrong with it.
    return false;
  }
}

type Node = Awaited<ReturnType<typeof readFleet>>["nodes"][number];

export async function loadNodes(paths: string[], listings?: Cabling[], policy?: Policy): Promise<ReadNodes<Node>> {
  if (paths.length === 0) return { nodes: [], unreadable: [] };
  return readFleet(paths, { policy, forNetwork: true, listings });
}
