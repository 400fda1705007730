// Which snapshot speaks for each host.
import { compareHosts, identifyHosts } from "../../model/hosts.js";
import { listOf } from "../../wording/words.js";
import type { NodeDigest } from "./digest.js";

/** Of several snapshots of one host, the newest. The result is in order of host. */
export function newestOfEach<Node extends NodeDigest>(nodes: Node[], notices: string[]): Node[] {
  const identify = identifyHosts(nodes.map(({ host }) => host));
  const byHost = new Map<string, Node>();
  const repeated = new Set<string>();
  for (const node of nodes) {
    const other = byHost.get(identify(node.host));
    if (other) repeated.add(node.host);
    const isNewer =
      other && (Date.parse(node.time ?? "") - Date.parse(other.time ?? "") || compareHosts(node.file, other.file)) > 0;
    if (!other || isNewer) byHost.set(identify(node.host), node);
  }
  if (repeated.size > 0)
    notices.push(`only the newest of several snapshots is used for ${listOf([...repeated].sort(compareHosts))}`);
  return [...byHost.values()].sort((a, b) => compareHosts(a.host, b.host));
}
