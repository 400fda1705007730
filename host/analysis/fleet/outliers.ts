// Tells how each odd node differs from its model's majority.

import { type Comparison, compare, isOfShape } from "../../core/compare.js";
import type { Machine } from "../../core/machine.js";
import { groupsOf } from "../../model/collections.js";
import { compareHosts } from "../../model/hosts.js";
import { worstFirst } from "../../model/severity.js";
import type { Change } from "../../snapshot/generated/diff.js";
import type { FleetGroup, FleetReport, Outlier } from "../../snapshot/generated/fleet.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { brief } from "../../wording/devices.js";
import { listOf, plural } from "../../wording/words.js";
import { policyFor } from "../check/sections.js";
import type { Difference } from "../diff/difference.js";
import { coverageNote, toChange, toDraft } from "../diff/difference.js";
import { peerVoice, wordChange } from "../diff/wording.js";
import type { RuleName } from "../rules/index.js";
import { changeKindOf } from "../rules/index.js";
import type { FleetNode } from "./digest.js";
import type { Findings } from "./findings.js";
import { weighed } from "./findings.js";
import { Shape, sortIntoModels } from "./shapes.js";

/** Past this many odd nodes of one shape, the rest share the first one's changes, less its addresses. */
const MOST_DIFFED = 100;
/** How many of a model's largest groups a shape may turn out to equal. */
const MOST_MERGED = 3;
const MOST_TOLD = 8;

function differences({ changes }: Comparison, peers: number): Difference[] {
  const voice = peerVoice(peers);
  return changes.filter(isOfShape).map((change) => {
    const worded = wordChange(change, voice);
    if (worded) return worded;
    const unseen = change.members.flatMap(({ old }) => (old?.isImportant ? brief(old) : []));
    return {
      ...coverageNote("warning", `Its snapshot does not cover ${listOf(unseen)}${voice.was("them", "have")}`),
      rule: "coverage",
    };
  });
}

const against = (peer: Machine, node: FleetNode, peers: number): Difference[] =>
  differences(compare(peer, node.load(), { peers: true }), peers).sort(worstFirst);

/** Shapes that differ only in what is unknown, such as a sleeping device's link, are one group. Largest first. */
function mergeEquals(shapes: Shape[]): Shape[] {
  const groups: Shape[] = [];
  const heads: Machine[][] = [];
  for (const shape of shapes.sort((a, b) => b.size - a.size)) {
    const [first] = shape.nodes;
    const at = heads.findIndex((known) => known.every((head) => against(head, first, 1).length === 0));
    if (at < 0) {
      if (groups.push(shape) <= MOST_MERGED) heads.push([first.load()]);
      continue;
    }
    groups[at].nodes = groups[at].nodes.concat(shape.nodes);
    if (heads[at].length === MOST_MERGED) continue;
    heads[at].push(first.load());
    groups[at].equals.push(shape.nodes);
  }
  return groups.sort((a, b) => b.size - a.size);
}

function toOutlier({ host, file, findings }: FleetNode, peers: FleetNode[], found: Change[]): Outlier {
  const failures = findings.filter(
    ({ rule, waived }) => !waived && (rule === "nothing-checked" || changeKindOf(rule) === "coverage"),
  );
  const changes = [...failures.map(({ severity, message }) => toChange(coverageNote(severity, message))), ...found];
  const [peer] = peers;
  return {
    host,
    file,
    peer: peer.host,
    peerFile: peer.file,
    peers: peers.length,
    severity: changes[0]?.severity ?? "info",
    changes,
  };
}

function outliersOf(shape: Shape, majority: Shape, findings: Findings, policy: Policy | undefined): Outlier[] {
  const [first] = shape.nodes;
  const differs = ([node]: FleetNode[]): boolean => against(node.load(), first, 1).length > 0;
  const peers = (majority.equals.length > 0 && [majority.nodes, ...majority.equals].find(differs)) || majority.nodes;
  const peer = peers[0].load();
  const shared =
    shape.size <= MOST_DIFFED
      ? []
      : against(peer, first, peers.length).map((found) => ({
          ...found,
          side: null,
          message: `As on ${first.host}: ${found.message}`,
        }));
  return shape.nodes.map((node, at) => {
    const own = at < MOST_DIFFED ? node.load() : undefined;
    const found = own ? differences(compare(peer, own, { peers: true }), peers.length).sort(worstFirst) : shared;
    // A source that failed accounts for all that its snapshot does not cover.
    const isExplained = toOutlier(node, peers, []).changes.length > 0;
    for (const difference of found.filter(
      ({ kind, severity }) => severity !== "info" && (kind !== "coverage" || !isExplained),
    )) {
      const draft = toDraft(difference, difference.rule as RuleName);
      for (const finding of weighed(draft, policyFor(node, policy), own))
        findings.add(node.host, finding, difference.sameAs);
    }
    return toOutlier(
      node,
      peers,
      found.map((difference) => (own ? toChange(difference) : { ...toChange(difference), affected: [] })),
    );
  });
}

/** The groups that the others are held to: the largest of those that lack no part. */
function findLeaders(groups: Shape[]): Shape[] {
  const whole = groups.filter((shape) => !groups.some((other) => shape.lacksPartsOf(other)));
  return whole.filter(({ size }) => size === whole[0].size);
}

/** How each of the groups differs from the first. */
function toTie(leaders: Shape[]): FleetReport["ties"][number] {
  const [first, ...others] = leaders;
  const peer = first.nodes[0].load();
  const changes = others.slice(0, MOST_DIFFED).flatMap(({ nodes: [node] }) =>
    against(peer, node, first.size)
      .map(toChange)
      .map((change) => (others.length > 1 ? { ...change, message: `On ${node.host}: ${change.message}` } : change)),
  );
  return { fingerprints: leaders.map(({ nodes }) => nodes[0].fingerprint), changes: changes.sort(worstFirst) };
}

export function findOutliers(
  nodes: FleetNode[],
  findings: Findings,
  policy?: Policy,
): Pick<FleetReport, "groups" | "outliers" | "ties"> & { models: Shape[][] } {
  const shapes = groupsOf(nodes, ({ model, build, fingerprint }) => `${fingerprint} ${model} ${build}`).map(
    (group) => new Shape(group),
  );
  const models = sortIntoModels(shapes).map(mergeEquals);
  const ties: FleetReport["ties"] = [];
  const outliers = models.flatMap((groups) => {
    const leaders = findLeaders(groups);
    if (leaders.length > 1) {
      const tie = toTie(leaders);
      const [[first], [second]] = leaders.map((leader) => leader.nodes);
      const told = tie.changes.slice(0, MOST_TOLD).map(({ message }) => message);
      if (tie.changes.length > MOST_TOLD) told.push(`And ${tie.changes.length - MOST_TOLD} more`);
      ties.push(tie);
      // Where the rules fault one side, there is nothing left to decide.
      if (leaders.filter((leader) => !leader.isFaulty).length !== 1)
        findings.note(
          second,
          "tie",
          "warning",
          `A tie: ${leaders.length} groups of ${plural(leaders[0].size, "node")} differ, and none is a majority. Against ${first.host}: ${told.join(". ")}`,
        );
    }
    return groups.flatMap((shape) => {
      shape.standing = !leaders.includes(shape) ? "outlier" : leaders.length > 1 ? "tie" : "majority";
      if (shape.standing !== "outlier")
        return shape.nodes.flatMap((node) => (node.findings.length > 0 ? toOutlier(node, shape.nodes, []) : []));
      return outliersOf(
        shape,
        leaders.reduce((best, leader) => (shape.likeness(leader) > shape.likeness(best) ? leader : best)),
        findings,
        policy,
      );
    });
  });
  const groups = models.flat().map(({ nodes, standing, summary }): FleetGroup => {
    const [{ fingerprint, model }] = nodes;
    return { fingerprint, model, standing, summary, hosts: nodes.map(({ host }) => host).sort(compareHosts) };
  });
  return {
    groups: groups.sort((a, b) => b.hosts.length - a.hosts.length || compareHosts(a.hosts[0], b.hosts[0])),
    outliers: outliers
      .filter(({ changes }) => changes.length > 0)
      .sort((a, b) => worstFirst(a, b) || compareHosts(a.host, b.host)),
    ties,
    models,
  };
}
