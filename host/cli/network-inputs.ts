// Listings of fabrics among the files on a command line.

import { existsSync, statSync } from "node:fs";
import type { ReadNodes } from "../analysis/network/index.js";
import type { Cabling } from "../model/cabling.js";
import { InputError } from "../snapshot/errors.js";
import type { Policy } from "../snapshot/generated/policy.js";
import { isCabling, openCabling } from "../sources/network/index.js";
import type { readFleet } from "./fleet/index.js";
import { chunksOf, displayName, readBytes, withDescriptor } from "./io.js";

/** Enough to get past the progress lines that `ibnetdiscover -s` prints first. */
const HEAD_BYTES = 1 << 22;

export const loadCablings = (files: string[]): Cabling[] => {
  if (files.filter((file) => file === "-").length > 1) throw new InputError("standard input can be read only once");
  return files.map((file) => openCabling(readBytes(file), displayName(file)));
};

/** A pipe cannot be looked into twice, so it is taken for none. */
export function isCablingFile(file: string): boolean {
  if (file === "-" || !existsSync(file) || !statSync(file).isFile()) return false;
  const size = Math.min(statSync(file).size, HEAD_BYTES);
  const [head] = withDescriptor(file, (descriptor) => [
    chunksOf(descriptor, 0, size).next().value as Buffer | undefined,
  ]);
  return head !== undefined && isCabling(head);
}

type Node = Awaited<ReturnType<typeof readFleet>>["nodes"][number];

export async function loadNodes(paths: string[], policy?: Policy): Promise<ReadNodes<Node>> {
  if (paths.length === 0) return { nodes: [], unreadable: [] };
  return (await import("./fleet/index.js")).readFleet(paths, { policy, forNetwork: true });
}
