// Two collections of one fleet, host by host.

import { groupsOf } from "../../model/collections.js";
import { identifyHosts } from "../../model/hosts.js";
import { worstFirst } from "../../model/severity.js";
import type { Change } from "../../snapshot/generated/diff.js";
import type { FleetDiffReport } from "../../snapshot/generated/fleet-diff.js";
import { diff } from "../diff/index.js";
import { changeKey, createChange } from "../diff/wording.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { sourceFaults } from "../rules/machine/driver-fault.js";
import type { NodeDigest } from "./digest.js";
import { newestOfEach } from "./hosts.js";
import { type FleetSource, readNodes, type Unreadable } from "./index.js";

export interface Pairing<Node> extends Pick<FleetDiffReport, "missing" | "added" | "notices"> {
  pairs: [before: Node, after: Node][];
}

export function pairHosts<Node extends NodeDigest>(before: Node[], after: Node[]): Pairing<Node> {
  const notices: string[] = [];
  const identify = identifyHosts([...before, ...after].map(({ host }) => host));
  const [olds, news] = [before, after].map(
    (nodes) => new Map(newestOfEach(nodes, notices).map((node) => [identify(node.host), node])),
  );
  const lacking = (own: typeof olds, other: typeof olds): string[] =>
    [...own].flatMap(([key, { host }]) => (other.has(key) ? [] : host));
  return {
    pairs: [...olds].flatMap(([key, old]): [Node, Node][] => (news.has(key) ? [[old, news.get(key) as Node]] : [])),
    missing: lacking(olds, news),
    added: lacking(news, olds),
    notices,
  };
}

/** Plain enough to pass between threads. */
export interface KeyedChange {
  key: string;
  change: Change;
}

/** Without the list of every renumbered function, which would be most of a fleet's report. */
export function diffHost(before: MachineInput, after: MachineInput): KeyedChange[] {
  const now = analyze(after);
  const faults = sourceFaults(now).map((fault) => createChange("coverage", "error", fault, []));
  return [...faults, ...diff(before, now).changes].map((change) => ({
    key: changeKey(change),
    change: change.severity === "info" ? { ...change, affected: [] } : change,
  }));
}

/** `changes` follows `pairing.pairs`. */
export function reportFleetDiff(
  { pairs, ...rest }: Pairing<NodeDigest>,
  changes: KeyedChange[][],
  unreadable: Unreadable[],
): FleetDiffReport {
  const hosts = pairs
    .map(([{ host }], at) => ({ host, changes: changes[at].map(({ change }) => change) }))
    .filter(({ changes }) => changes.length > 0);
  const all = pairs.flatMap(([{ host }], at) => changes[at].map((keyed) => ({ host, ...keyed })));
  const common = groupsOf(all, ({ key }) => key).map((group) => {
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
