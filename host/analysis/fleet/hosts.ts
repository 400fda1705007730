// Which snapshot speaks for each host.
import { groupBy } from "../../model/collections.js";
import { compareHosts, identifyHosts } from "../../model/hosts.js";
import { listOf } from "../../wording/words.js";
import type { NodeDigest } from "./digest.js";

/** Each host's snapshots, in order of host. */
export function byHost<Node extends NodeDigest>(nodes: Node[]): Node[][] {
  const identify = identifyHosts(nodes.map(({ host }) => host));
  return [...groupBy(nodes, ({ host }) => identify(host)).values()].sort(([a], [b]) => compareHosts(a.host, b.host));
}

export const timeOf = ({ time }: NodeDigest): number => Date.parse(time ?? "");

/** Of each host's snapshots the newest; all that may be, where times are missing or equal and the snapshots differ. */
export function newestCandidates<Node extends NodeDigest>(nodes: Node[], notices: string[]): Node[][] {
  const hosts = byHost(nodes);
  const candidates = hosts.map((own) => {
    const newest = own.reduce((most, node) => Math.max(most, timeOf(node) || most), -Infinity);
    const open = own.filter((node) => !(timeOf(node) < newest));
    return open.length === 1
      ? open
      : [
          ...groupBy(open, ({ fingerprint, findings, notes }) =>
            JSON.stringify([fingerprint, findings, notes]),
          ).values(),
        ].map(([node]) => node);
  });
  const repeated = hosts.flatMap((own, at) => (own.length > candidates[at].length ? own[0].host : []));
  if (repeated.length > 0) notices.push(`only the newest of several snapshots is used for ${listOf(repeated)}`);
  return candidates;
}

export const ambiguity = (own: NodeDigest[]): string =>
  `${own.length} snapshots differ, and none is known to be the newest (${listOf(own.map(({ file }) => file))})`;

/** Where a host's newest snapshot cannot be told, each stands for a node, named with its file. */
export function asNodes<Node extends NodeDigest>(candidates: Node[][]): Node[] {
  return candidates.flatMap((own) =>
    own.length === 1 ? own : own.map((node) => ({ ...node, host: `${node.host} (${node.file})` })),
  );
}

export function newestOfEach<Node extends NodeDigest>(nodes: Node[], notices: string[]): Node[] {
  return asNodes(newestCandidates(nodes, notices));
}
