// Sorts hosts into builds, by the ports that they have.

import { groupBy } from "../../model/collections.js";
import type { Host, HostPort } from "./parts.js";

/** A host, with a key for each port that is equal for the same port of its peers. */
export interface Member {
  host: Host;
  family: string;
  ports: HostPort[];
  keys: string[];
}

/** Hosts of one family with the same ports, and the few that lack or add some. */
export interface Build {
  keys: string[];
  /** Those with exactly these ports. */
  usual: Member[];
  members: Member[];
  /** The ports that most of each group put on one leaf of that group. */
  rails: Set<string>;
  /** Whether some ports may be in rails, but too many hosts differ to tell which are right. */
  isInDoubt: boolean;
}

/** A family with more builds than this has no usual one worth looking for. */
const MOST_BUILDS = 16;

export const isSubset = (some: string[], all: string[]): boolean => some.every((key) => all.includes(key));

/** Many hosts with half of the ports or fewer are another kind of host, whatever their names. */
function isVariant(hosts: Member[], { keys, usual }: Build): boolean {
  const [{ keys: own, family }] = hosts;
  if (usual.length < 2) return false;
  if (isSubset(keys, own)) return usual.length > hosts.length && 2 * keys.length > own.length;
  if (!isSubset(own, keys)) return false;
  const isRare = usual.length > hosts.length && (hosts.length <= 2 || 8 * hosts.length <= usual.length);
  return 2 * own.length > keys.length || (family !== "" && isRare);
}

export function findBuilds(members: Member[]): Build[] {
  return [...groupBy(members, ({ family }) => family).values()].flatMap((family) => {
    const builds: Build[] = [];
    const kinds = [...groupBy(family, ({ keys }) => keys.join("\n")).values()];
    for (const kind of kinds.sort((a, b) => b.length - a.length || b[0].keys.length - a[0].keys.length)) {
      const build = builds.slice(0, MOST_BUILDS).find((one) => isVariant(kind, one));
      if (build) build.members = build.members.concat(kind);
      else builds.push({ keys: kind[0].keys, usual: kind, members: kind, rails: new Set(), isInDoubt: false });
    }
    return builds;
  });
}
