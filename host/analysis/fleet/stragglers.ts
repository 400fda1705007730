// Without a policy, a roll-out is told by what most nodes did.

import { groupBy, groupsOf } from "../../model/collections.js";
import { compareVersions } from "../../model/versions.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { plural } from "../../wording/words.js";
import { policyFor } from "../check/sections.js";
import { SETTINGS, settingFaults, valuesIn } from "../rules/fleet/settings.js";
import { toDrafts } from "../rules/run.js";
import type { VersionTopic } from "../rules/versions.js";
import { usualVersion, VERSION_TITLES } from "../rules/versions.js";
import type { FleetNode } from "./digest.js";
import type { HostFinding } from "./findings.js";
import { weighed } from "./findings.js";

type Pair = [before: FleetNode, after: FleetNode];

/** For each setting that at least half of its holders updated, the version that most of those went to. */
function findTargets(
  moves: { before: Map<string, string[]>; after: Map<string, string[]>; pairs: Pair[] }[],
): Map<string, { version: string; nodes: number }> {
  const held = moves.flatMap(({ before, after, pairs }) =>
    [...before].map(([like, old]) => {
      const reached = after
        .get(like)
        ?.find((version) => !old.includes(version) && old.some((was) => compareVersions(version, was) > 0));
      return { like, reached, now: after.get(like) ?? [], count: pairs.length };
    }),
  );
  const total = (items: { count: number }[]): number => items.reduce((sum, { count }) => sum + count, 0);
  return new Map(
    [...groupBy(held, ({ like }) => like)].flatMap(([like, holders]) => {
      const movers = groupBy(
        holders.filter(({ reached }) => reached),
        ({ reached }) => reached as string,
      );
      if (movers.size === 0) return [];
      const version = usualVersion(new Map([...movers].map(([reached, own]) => [reached, total(own)])));
      const nodes = total(holders.filter(({ now }) => now.includes(version)));
      return nodes * 2 >= total(holders) ? [[like, { version, nodes }] as const] : [];
    }),
  );
}

/** The nodes that kept an older version, each with the cards that did. */
export function findStragglers(all: Pair[], policy: Policy | undefined): [FleetNode, HostFinding][] {
  const alike = groupsOf(all, (pair) => [pair[1].model, ...pair.map((node) => SETTINGS.of(node))].join("\n"));
  return (Object.keys(VERSION_TITLES) as VersionTopic[]).flatMap((topic) => {
    const moves = alike.map((pairs) => {
      const [before, after] = pairs[0].map((node) => valuesIn(SETTINGS.of(node), topic));
      return { before, after, pairs };
    });
    // A BIOS or a kernel is each model's own.
    return groupsOf(moves, ({ pairs }) => pairs[0][1].model).flatMap((ofModel) => {
      const targets = findTargets(ofModel);
      return ofModel.flatMap(({ before, after, pairs }) => {
        const missed = (like: string, version: string): boolean =>
          Boolean(before.get(like)?.includes(version)) &&
          compareVersions(version, targets.get(like)?.version ?? version) < 0;
        if (![...after].some(([like, versions]) => versions.some((version) => missed(like, version)))) return [];
        return pairs.flatMap(([, node]) => {
          const [machine, own] = [node.load(), policyFor(node, policy)];
          const faults = settingFaults(machine, own, topic, ({ like, value }) => {
            const target = missed(like, value) ? targets.get(like) : undefined;
            return (
              target && {
                severity: "warning",
                expected: target.version,
                against: `it missed the update to ${target.version}, which ${plural(target.nodes, "node has", "nodes have")}`,
              }
            );
          });
          return toDrafts("straggler", faults).flatMap((draft) =>
            weighed(draft, own, machine).map((finding): [FleetNode, HostFinding] => [node, finding]),
          );
        });
      });
    });
  });
}
