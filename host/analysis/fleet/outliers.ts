// Sorts nodes into shapes and shapes into models, and tells how each odd node differs from its model's majority.
import { type Comparison, compare, isOfShape } from "../../core/compare.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import { groupsOf } from "../../model/collections.js";
import { KINDS } from "../../model/facts.js";
import { compareHosts } from "../../model/hosts.js";
import { worstFirst } from "../../model/severity.js";
import type { Change } from "../../snapshot/generated/diff.js";
import type { FleetGroup, FleetReport, Outlier } from "../../snapshot/generated/fleet.js";
import { brief, listOf, noun, plural } from "../../wording/words.js";
import { createChange, type Voice, wordChange } from "../diff/wording.js";
import type { NodeDigest } from "./digest.js";

/** A node that can be read again, which only a few ever are. */
export interface FleetNode extends NodeDigest {
  load(): Machine;
}

/** Past this many odd nodes of one shape, the rest share the first one's changes, less its addresses. */
const MOST_DIFFED = 100;
/** How many of a model's largest groups a shape may turn out to equal. */
const MOST_MERGED = 3;

/** A paste tells at most the maker. */
function productOf(node: MachineNode): string {
  return node.deviceId === null && !node.part.model ? `${node.name} ${noun(node)}`.trim() : node.name || noun(node);
}

class Shape {
  /** How many of each part that matters it has. */
  readonly parts = new Map<string, number>();
  readonly summary: string;
  standing: FleetGroup["standing"] = "majority";
  /** Shapes that were found equal to it. They may know what it does not, such as the link of a GPU that sleeps here. */
  readonly equals: FleetNode[][] = [];

  constructor(public nodes: FleetNode[]) {
    const devices = nodes[0].load().treeOrder.filter((node) => node.isImportant);
    const idOf = (node: MachineNode): string => `${node.kind} ${node.vendorId} ${node.deviceId ?? node.name}`;
    const models = groupsOf(devices, idOf).sort(([a], [b]) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
    for (const group of models) this.parts.set(idOf(group[0]), group.length);
    this.summary = models.map((group) => `${group.length} x ${productOf(group[0])}`).join(", ") || "no devices";
  }

  get size(): number {
    return this.nodes.length;
  }

  get accelerators(): string[] {
    return [...this.parts.keys()].filter((id) => /^(gpu|npu|acc)/.test(id));
  }

  /** Whether it has accelerators, and of no model that `other` has. */
  hasOtherAccelerators({ accelerators }: Shape): boolean {
    return this.accelerators.length > 0 && !this.accelerators.some((id) => accelerators.includes(id));
  }

  /** The share of parts that the two have in common; 0 if they have accelerators of no common model. */
  likeness(other: Shape): number {
    const total = ({ parts }: Shape): number => [...parts.values()].reduce((sum, count) => sum + count, 0);
    if (this.hasOtherAccelerators(other) && other.accelerators.length > 0) return 0;
    const shared = [...this.parts].reduce((sum, [id, count]) => sum + Math.min(count, other.parts.get(id) ?? 0), 0);
    return shared === 0 ? Number(total(this) + total(other) === 0) : shared / Math.max(total(this), total(other));
  }
}

/** With no DMI name, a shape belongs with the nearest larger one, unless it is large enough to be a model itself. */
function nearestModel(shape: Shape, models: Shape[][]): Shape[] | undefined {
  let best: { model?: Shape[]; likeness: number } = { likeness: 0 };
  for (const model of models) {
    const [head] = model;
    const likeness = shape.likeness(head);
    const isRare = shape.size * 20 <= head.size;
    const isLarge = shape.size > 2 && shape.size * 5 > head.size;
    const belongs = likeness === 1 || (isRare && likeness > 0) || (likeness >= 0.5 && !isLarge);
    if (belongs && likeness > best.likeness) best = { model, likeness };
  }
  return best.model;
}

/** One chassis is sold with several accelerators, or none. A few nodes with others than the rest are a build of their own. */
function splitByAccelerator(shapes: Shape[]): Shape[][] {
  const builds: Shape[][] = [];
  for (const shape of shapes) {
    const isBuild = shape.size > 2 && builds.every(([head]) => shape.hasOtherAccelerators(head));
    if (isBuild || builds.length === 0) builds.push([shape]);
    else
      builds.reduce((best, build) => (shape.likeness(build[0]) > shape.likeness(best[0]) ? build : best)).push(shape);
  }
  return builds;
}

function sortIntoModels(shapes: Shape[]): Shape[][] {
  const models = groupsOf(
    shapes.filter(({ nodes }) => nodes[0].model !== null),
    ({ nodes }) => nodes[0].model,
  ).flatMap(splitByAccelerator);
  for (const shape of shapes.filter(({ nodes }) => nodes[0].model === null)) {
    const model = nearestModel(shape, models);
    if (model) model.push(shape);
    else models.push([shape]);
  }
  return models;
}

function differences({ changes }: Comparison, peers: number): Change[] {
  const verbs = peers === 1 ? { are: "is", have: "has" } : { are: "are", have: "have" };
  const voice: Voice = {
    side: "now",
    was: (value, verb = "are") => `; ${plural(peers, "peer")} ${verbs[verb]} ${value}`,
  };
  return changes.filter(isOfShape).map((change) => {
    const worded = wordChange(change, voice);
    if (worded?.kind === "missing") worded.message += voice.was("it", "have");
    if (worded?.kind === "added") worded.message += voice.was("none", "have");
    if (worded) return worded;
    const unseen = change.members.flatMap(({ old }) => (old?.isImportant ? brief(old) : []));
    return createChange(
      "coverage",
      "warning",
      `Its snapshot does not cover ${listOf(unseen)}${voice.was("them", "have")}`,
      [],
    );
  });
}

const against = (peer: Machine, node: FleetNode, peers: number): Change[] =>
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

function toOutlier({ host, file, faults }: FleetNode, peers: FleetNode[], found: Change[]): Outlier {
  const changes = [...faults.map((fault) => createChange("coverage", "error", fault, [])), ...found];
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

function outliersOf(shape: Shape, majority: Shape): Outlier[] {
  const [first] = shape.nodes;
  const differs = ([node]: FleetNode[]): boolean => against(node.load(), first, 1).length > 0;
  const peers = (majority.equals.length > 0 && [majority.nodes, ...majority.equals].find(differs)) || majority.nodes;
  const peer = peers[0].load();
  const shared =
    shape.size <= MOST_DIFFED
      ? []
      : against(peer, first, peers.length).map((change) => ({
          ...change,
          address: null,
          newAddress: null,
          affected: [],
          message: `As on ${first.host}: ${change.message}`,
        }));
  return shape.nodes.map((node, at) =>
    toOutlier(node, peers, at < MOST_DIFFED ? against(peer, node, peers.length) : shared),
  );
}

/** How each of the groups differs from the first. */
function toTie(leaders: Shape[]): FleetReport["ties"][number] {
  const [first, ...others] = leaders;
  const peer = first.nodes[0].load();
  const changes = others
    .slice(0, MOST_DIFFED)
    .flatMap(({ nodes: [node] }) =>
      against(peer, node, first.size).map((change) =>
        others.length > 1 ? { ...change, message: `On ${node.host}: ${change.message}` } : change,
      ),
    );
  return { fingerprints: leaders.map(({ nodes }) => nodes[0].fingerprint), changes: changes.sort(worstFirst) };
}

export function findOutliers(nodes: FleetNode[]): Pick<FleetReport, "groups" | "outliers" | "ties"> {
  const shapes = groupsOf(nodes, ({ model, fingerprint }) => `${fingerprint} ${model}`).map(
    (group) => new Shape(group),
  );
  const models = sortIntoModels(shapes).map(mergeEquals);
  const ties: FleetReport["ties"] = [];
  const outliers = models.flatMap((groups) => {
    const leaders = groups.filter(({ size }) => size === groups[0].size);
    if (leaders.length > 1) ties.push(toTie(leaders));
    return groups.flatMap((shape, at) => {
      shape.standing = at >= leaders.length ? "outlier" : leaders.length > 1 ? "tie" : "majority";
      if (shape.standing !== "outlier")
        return shape.nodes.flatMap((node) => (node.faults.length > 0 ? toOutlier(node, shape.nodes, []) : []));
      return outliersOf(
        shape,
        leaders.reduce((best, leader) => (shape.likeness(leader) > shape.likeness(best) ? leader : best)),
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
  };
}
