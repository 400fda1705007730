// Holds each host to its peers: which ports they have, and which leaf each of those is on.

import { findRails } from "../../core/network.js";
import { distinct, groupBy, groupsOf } from "../../model/collections.js";
import { withNumber } from "../../wording/network.js";
import type { Host, HostPort, Network, Switch } from "./parts.js";

/** A host, with a key for each port that is equal for the same port of its peers. */
interface Member {
  host: Host;
  family: string;
  ports: HostPort[];
  keys: string[];
}

/** Hosts of one family with the same ports, and the few that lack or add some. */
interface Build {
  keys: string[];
  /** Those with exactly these ports. */
  usual: Member[];
  members: Member[];
  /** The ports that most of each group put on one leaf of that group. */
  rails: Set<string>;
  /** Whether some ports may be in rails, but too many hosts differ to tell which are right. */
  isInDoubt: boolean;
}

/** Where the hosts of one build and one group have their ports. */
interface Pattern {
  build: Build;
  members: Member[];
  leaves: Map<string, Switch>;
}

export interface Fit {
  /** Whether its peers are cabled in rails; undefined if they are, but this host cannot be held to them. */
  isInRails?: boolean;
  strays: { port: HostPort; belongs: Switch }[];
  /** Whether it has peers to take its ports from. */
  hasPeers: boolean;
  lacks: { like: HostPort; leaf?: Switch; isGroupWide: boolean; isCertain: boolean }[];
  /** The leaves of its group's rails, in the order of the ports. */
  rails: Switch[];
}

/** A family with more builds than this has no usual one worth looking for. */
const MOST_BUILDS = 16;

const isSubset = (some: string[], all: string[]): boolean => some.every((key) => all.includes(key));

/** Many hosts with half of the ports or fewer are another kind of host, whatever their names. */
function isVariant(hosts: Member[], { keys, usual }: Build): boolean {
  const [{ keys: own, family }] = hosts;
  if (usual.length < 2) return false;
  if (isSubset(keys, own)) return usual.length > hosts.length && 2 * keys.length > own.length;
  if (!isSubset(own, keys)) return false;
  const isRare = usual.length > hosts.length && (hosts.length <= 2 || 8 * hosts.length <= usual.length);
  return 2 * own.length > keys.length || (family !== "" && isRare);
}

function findBuilds(members: Member[]): Build[] {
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

function findPatterns(builds: Build[], { switches }: Network): Pattern[] {
  const patterns = builds.flatMap((build) =>
    [...groupBy(build.members, ({ host }) => host.group).values()].map(
      (members): Pattern => ({ build, members, leaves: new Map() }),
    ),
  );
  const ballots: { seat: number; leaf: Switch; key: string; pattern: Pattern }[] = [];
  let seats = 0;
  for (const pattern of patterns) {
    for (const { keys, ports } of pattern.members) {
      keys.forEach((key, at) => {
        const seat = pattern.build.keys.indexOf(key);
        if (seat >= 0) ballots.push({ seat: seats + seat, leaf: ports[at].leaf, key, pattern });
      });
    }
    seats += pattern.build.keys.length;
  }
  findRails(ballots).forEach((leaf, at) => {
    if (leaf !== null) ballots[at].pattern.leaves.set(ballots[at].key, switches[leaf]);
  });
  return patterns;
}

/** Whether most hosts agree on every port. On four leaves or more, that is no chance. */
function haveOneOrder(patterns: Pattern[]): boolean {
  const agreeing = patterns.flatMap(({ members, leaves }) =>
    new Set(leaves.values()).size < 4
      ? []
      : members.filter(({ keys, ports }) => keys.every((key, at) => leaves.get(key) === ports[at].leaf)),
  );
  return agreeing.length >= 3 && 2 * agreeing.length > patterns.reduce((sum, { members }) => sum + members.length, 0);
}

/** A majority arises by chance in some group of any fabric. Rails are what holds in nearly all of them. */
function settleRails(build: Build, patterns: Pattern[]): void {
  const tallies = new Map(build.keys.map((key) => [key, { all: 0, off: 0, foreign: 0 }]));
  const voting = patterns.filter((pattern) => pattern.members.length > 1);
  for (const { members, leaves } of voting) {
    for (const { host, keys, ports } of members) {
      keys.forEach((key, at) => {
        const [tally, { leaf }] = [tallies.get(key), ports[at]];
        if (!tally) return;
        tally.all++;
        if (leaf.group !== host.group) tally.foreign++;
        if (leaf.group !== host.group || leaf !== leaves.get(key)) tally.off++;
      });
    }
  }
  const isFew = (count: number, all: number, share = 1 / 4): boolean => all > 2 && count <= Math.max(1, all * share);
  const solid = [...tallies.values()].filter(({ all, off }) => isFew(off, all));
  if (2 * solid.length < tallies.size && !haveOneOrder(voting)) return;
  const own = [...tallies].filter(([, { all, foreign }]) => isFew(foreign, all));
  // With two leaves to choose from, half of the ports are right by chance.
  const hasTwo = patterns.every(({ leaves }) => new Set(leaves.values()).size <= 2);
  const isChance = hasTwo && own.some(([, { all, off }]) => !isFew(off, all, 1 / 6));
  for (const [key, { all, off }] of own) if (!isChance && 2 * off < all) build.rails.add(key);
  build.isInDoubt = build.rails.size < own.length;
}

/** None where all ports are on one leaf, as at the top of a rack. */
function railsOf({ build, leaves }: Pattern): Switch[] {
  const rails = distinct(build.keys.flatMap((key) => (build.rails.has(key) && leaves.get(key)) || []));
  return rails.length > 1 ? rails : [];
}

const hasAccelerators = ({ members }: Build): boolean => members.some(({ host }) => host.adapters?.accelerators);

/** Storage and management hosts may be plugged in anywhere. They have no accelerator, or far fewer ports than the nodes. */
function releaseServers(byBuild: Map<Build, Pattern[]>): void {
  const railed = [...byBuild.values()].flat().filter((pattern) => railsOf(pattern).length > 0);
  const widest = new Map<number | null | "all", number>();
  for (const { build, members } of railed)
    for (const key of ["all" as const, members[0].host.group])
      widest.set(key, Math.max(widest.get(key) ?? 0, build.keys.length));
  const areNodesKnown = [...byBuild.keys()].some(hasAccelerators);
  for (const [build, own] of byBuild) {
    const { keys, members } = build;
    const isLesser = own.every(
      ({ members }) => 2 * keys.length <= (widest.get(keys.length <= 2 ? "all" : members[0].host.group) ?? 0),
    );
    const hasNone = areNodesKnown && members.every(({ host }) => host.adapters?.accelerators === 0);
    if (hasNone || (isLesser && !hasAccelerators(build))) Object.assign(build, { rails: new Set(), isInDoubt: false });
  }
}

const leavesInOrder = ({ build, leaves }: Pattern): (Switch | undefined)[] => build.keys.map((key) => leaves.get(key));

/** The places in `all` that are left when `some` is found in it in order; undefined if it is not. */
function leftOver<Item>(some: Item[], all: Item[]): number[] | undefined {
  let found = 0;
  const left = all.flatMap((item, at) => (found < some.length && item === some[found] && ++found ? [] : at));
  return found === some.length ? left : undefined;
}

/**
 * The pattern's key for each of the member's ports. Names count from whichever adapters answer, so a host with one
 * more or fewer may have them all shifted: if its ports are on the right leaves in the right order, that is why.
 */
function align({ keys, ports }: Member, pattern: Pattern, isOrderKnown: boolean): (string | undefined)[] | undefined {
  const wanted = pattern.build.keys;
  const [own, usual] = [ports.map(({ leaf }): Switch | undefined => leaf), leavesInOrder(pattern)];
  const isNamedAlike = isSubset(keys, wanted) || isSubset(wanted, keys);
  const agrees = (key: string, at: number): boolean => (pattern.leaves.get(key) ?? own[at]) === own[at];
  if (isNamedAlike && (keys.length === wanted.length || keys.every(agrees))) return keys;
  const [lacking, extra] = [leftOver(own, usual), leftOver(usual, own)];
  if (lacking) return wanted.filter((_, at) => !lacking.includes(at));
  if (extra)
    return own.map((_, at) => (extra.includes(at) ? undefined : wanted[at - extra.filter((one) => one < at).length]));
  if (isNamedAlike && isSubset(keys, wanted)) return keys;
  if (isNamedAlike || own.length !== usual.length) return undefined;
  // With other names, the order of the ports proves nothing, but a port on none of the leaves is astray anyway.
  const isOnlyAstray = own.every((leaf, at) => leaf === usual[at] || !usual.includes(leaf));
  return isOrderKnown || isOnlyAstray ? wanted : undefined;
}

function fit(member: Member, pattern: Pattern, isOrderKnown: boolean): Fit {
  const { build, leaves, members } = pattern;
  const rails = railsOf(pattern);
  const isOwn = members.includes(member);
  const keys = rails.length > 0 ? align(member, pattern, isOrderKnown) : member.keys;
  const hasMost = 2 * member.ports.length > build.keys.length;
  // With few ports, and those on other leaves than their names give, it is another kind of host.
  const isPeer = hasMost || (isOwn && `${keys}` === `${member.keys}`);
  const strays = member.ports.flatMap((port, at) => {
    const key = keys?.[at] ?? "";
    const belongs = rails.length > 0 && hasMost && build.rails.has(key) && leaves.get(key);
    return belongs && belongs !== port.leaf ? { port, belongs } : [];
  });
  const isUndecided = !keys || build.isInDoubt || keys.some((key = "") => build.rails.has(key) && !leaves.has(key));
  const lacks = build.keys.flatMap((key, at) => {
    if (!isPeer || !keys || keys.includes(key)) return [];
    const isGroupWide = members.length > 1 && !members.some((other) => other.keys.includes(key));
    return { like: build.usual[0].ports[at], leaf: leaves.get(key), isGroupWide, isCertain: hasMost && !isGroupWide };
  });
  const isInRails = rails.length > 0 && isPeer ? (isUndecided && strays.length === 0 ? undefined : true) : false;
  return { isInRails, strays, hasPeers: isPeer && build.usual.length > 1, lacks, rails };
}

/** Whatever its name, a host with all of a pattern's four or more rails, two of them crossed, is built like the rest. */
function isCrossedTwin({ keys, ports }: Member, pattern: Pattern): boolean {
  const usual = leavesInOrder(pattern);
  const off = ports.flatMap(({ leaf }, at) => (leaf === usual[at] ? [] : at));
  return (
    railsOf(pattern).length >= 4 &&
    `${keys}` === `${pattern.build.keys}` &&
    off.length === 2 &&
    off.every((at, which) => ports[at].leaf === usual[off[1 - which]])
  );
}

function fitMembers(members: Member[], network: Network): Map<Host, Fit> {
  const patterns = findPatterns(findBuilds(members), network);
  const byBuild = groupBy(patterns, ({ build }) => build);
  for (const [build, own] of byBuild) settleRails(build, own);
  releaseServers(byBuild);
  const railed = patterns.filter((pattern) => railsOf(pattern).length > 0);
  const railFamilies = new Set(railed.map(({ members }) => members[0].family));
  const largest = new Map(
    railed
      .sort((a, b) => a.members.length - b.members.length)
      .map((pattern) => [pattern.members[0].host.group, pattern]),
  );
  const fits = new Map<Host, Fit>();
  for (const [build, own] of byBuild) {
    const inOrder = build.usual.filter(({ host, ports }) => {
      const main = largest.get(host.group);
      return main && leavesInOrder(main).every((leaf, at) => leaf === ports[at]?.leaf);
    });
    for (const pattern of own) {
      const [{ host, family }] = pattern.members;
      // Too few to vote, as where a host names its ports in its own way: the rest of the group is the pattern.
      const rest = pattern.members.length < 3 ? largest.get(host.group) : undefined;
      for (const member of pattern.members) {
        const isLikeRest =
          rest &&
          (railFamilies.has(family) || (member.host.adapters?.accelerators !== 0 && isCrossedTwin(member, rest)));
        const found = fit(member, isLikeRest ? rest : pattern, 2 * inOrder.length >= build.usual.length);
        const isOpen = build.isInDoubt || (build.rails.size > 1 && pattern.leaves.size < 2);
        if (found.isInRails === false && isOpen) found.isInRails = undefined;
        fits.set(member.host, found);
      }
    }
  }
  return fits;
}

/** Ports with one key, such as those of adapters with no name, cannot be told apart. */
function toMembers(hosts: Host[], describe: (host: Host) => Omit<Member, "host">): Member[] {
  return hosts
    .map((host) => ({ host, ...describe(host) }))
    .filter(({ keys }) => keys.length > 0 && new Set(keys).size === keys.length);
}

/** By slot among the hosts that have snapshots, since a name may have moved to another card; else by name. */
export function fitHosts(network: Network): Map<Host, Fit> {
  const byName = toMembers(network.hosts, ({ family, ports }) => ({
    family,
    ports,
    keys: ports.map(({ described, seen, listed }) => withNumber(described ?? seen?.name, listed.number)),
  }));
  const seen = network.hosts.filter(({ ports }) => ports.every((port) => port.seen));
  const bySlot = toMembers(seen, ({ adapters, ports: all }) => {
    const ports = adapters?.ports.flatMap((one) => all.find((port) => port.seen === one) ?? []) ?? [];
    const family = `${adapters?.model} ${adapters?.accelerators === 0}`;
    return { family, ports, keys: ports.map((port) => port.seen?.place ?? "") };
  });
  const fits = fitMembers(byName, network);
  const sizes = new Map(groupsOf(network.hosts, ({ group }) => group).map((own) => [own[0].group, own.length]));
  const slotted = groupBy(bySlot, ({ host }) => host.group);
  for (const [host, found] of fitMembers(bySlot, network)) {
    // A few snapshots must not outvote the descriptions of a whole group.
    const isQuorum = 2 * (slotted.get(host.group)?.length ?? 0) > (sizes.get(host.group) ?? 0);
    const named = fits.get(host);
    if ((found.isInRails && isQuorum) || (!named?.isInRails && !named?.hasPeers)) fits.set(host, found);
  }
  return fits;
}
