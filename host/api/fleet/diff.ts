// Two collections of one fleet, host by host.
import { createChange } from "../../core/diff/wording.js";
import { worstFirst } from "../../core/severity.js";
import type { Change } from "../../snapshot/generated/diff.js";
import type { FleetDiffReport } from "../../snapshot/generated/fleet-diff.js";
import { analyze, type MachineInput } from "../analyze.js";
import { sourceFaults } from "../check/standalone.js";
import { diff } from "../diff.js";
import type { NodeDigest } from "./digest.js";
import { groupBy } from "./fabric.js";
import { newestOfEach } from "./hosts.js";
import { type FleetSource, readNodes, type Unreadable } from "./index.js";

export interface Pairing<Node> extends Pick<FleetDiffReport, "missing" | "added" | "notices"> {
  pairs: [before: Node, after: Node][];
}

export function pairHosts<Node extends NodeDigest>(before: Node[], after: Node[]): Pairing<Node> {
  const notices: string[] = [];
  const [olds, news] = [before, after].map(
    (nodes) => new Map(newestOfEach(nodes, notices).map((node) => [node.host, node])),
  );
  return {
    pairs: [...olds].flatMap(([host, old]): [Node, Node][] => (news.has(host) ? [[old, news.get(host) as Node]] : [])),
    missing: [...olds.keys()].filter((host) => !news.has(host)),
    added: [...news.keys()].filter((host) => !olds.has(host)),
    notices,
  };
}

/** Without the list of every renumbered function, which would be most of a fleet's report. */
export function diffHost(before: MachineInput, after: MachineInput): Change[] {
  const now = analyze(after);
  return [
    ...sourceFaults(now).map((fault) => createChange("coverage", "error", fault, [])),
    ...diff(before, now).changes.map((change) => (change.severity === "info" ? { ...change, affected: [] } : change)),
  ];
}

/** What is the same of one change on two hosts: neither its addresses nor its serials. */
function essence({ kind, severity, slot, message }: Change): string {
  const text =
    kind === "renumbered" || kind === "replaced"
      ? ""
      : message.replace(/\. [^.]* is now at \S+$/, "").replace(/\b[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]\b/g, "");
  return `${kind} ${severity} ${kind === "renumbered" ? "" : slot} ${text}`;
}

/** `changes` follows `pairing.pairs`. */
export function reportFleetDiff(
  { pairs, ...rest }: Pairing<NodeDigest>,
  changes: Change[][],
  unreadable: Unreadable[],
): FleetDiffReport {
  const hosts = pairs
    .map(([{ host }], at) => ({ host, changes: changes[at] }))
    .filter(({ changes }) => changes.length > 0);
  const all = hosts.flatMap(({ host, changes }) => changes.map((change) => ({ host, change })));
  const common = groupBy(all, ({ change }) => essence(change)).map((group) => {
    const { kind, severity, address, message } = group[0].change;
    return { kind, severity, address, message, hosts: [...new Set(group.map(({ host }) => host))] };
  });
  return { compared: pairs.length, changes: common.sort(worstFirst), hosts, unreadable, ...rest };
}

/** What changed on each host between two collections, such as before and after a firmware roll-out. */
export function diffFleets(
  before: Iterable<MachineInput | FleetSource>,
  after: Iterable<MachineInput | FleetSource>,
): FleetDiffReport {
  const [olds, news] = [readNodes(before), readNodes(after)];
  const pairing = pairHosts(olds.nodes, news.nodes);
  const changes = pairing.pairs.map(([old, now]) => diffHost(old.load(), now.load()));
  return reportFleetDiff(pairing, changes, [...olds.unreadable, ...news.unreadable]);
}
