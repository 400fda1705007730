// Many snapshots, and the listings of their network. Only a digest of each node is kept; a node is read again when
// it is opened.

import type { FleetNode } from "../../analysis/fleet/digest.js";
import { byHost, newestOfEach } from "../../analysis/fleet/hosts.js";
import { readNodes, reportFleet, type Unreadable } from "../../analysis/fleet/index.js";
import { reportHistory } from "../../analysis/history/index.js";
import { judgeWithNodes, type ReadNodes } from "../../analysis/network/index.js";
import { reportNetwork } from "../../analysis/network/report.js";
import {
  type Cabling,
  type FleetReport,
  type HistoryReport,
  InputError,
  type Machine,
  type NetworkReport,
  type Policy,
} from "../../api/index.js";
import { type Input, linesOf, snapshotOf } from "./inputs.js";
import { tell } from "./progress.js";

export type FleetView = "fleet" | "history" | "network";
/** A file, or a machine that has been read already. */
export type Member = Input & { machine?: Machine };

export interface FleetSummary {
  name: string;
  /** Those that it has the files for. */
  views: FleetView[];
  listings: string[];
  /** How many files lie in folders within it. */
  nested: number;
}

function digestAll(members: Member[], policy: Policy | undefined, stage: string): ReadNodes<FleetNode> {
  const nodes: FleetNode[] = [];
  const unreadable: Unreadable[] = [];
  // The list grows by the lines of each JSON Lines file, which fails to open as one snapshot.
  const queue = [...members];
  for (const [done, member] of queue.entries()) {
    tell(stage, done, queue.length);
    const source = { name: member.name, open: () => member.machine ?? snapshotOf(member) };
    const read = readNodes([source], policy, { forNetwork: true });
    const lines = read.nodes.length === 0 && done < members.length && linesOf(member);
    for (const line of lines || []) queue.push(line);
    nodes.push(...read.nodes);
    if (!lines) unreadable.push(...read.unreadable);
  }
  return { nodes, unreadable };
}

export class Fleet {
  /** As `fleet` reads a folder: without the folders within it. */
  readonly read: ReadNodes<FleetNode>;
  readonly report: FleetReport;
  readonly network?: NetworkReport;
  private past?: { report: HistoryReport; nodes: FleetNode[] };

  /** `earlier` saves reading the same files under the same policy again. */
  constructor(
    readonly name: string,
    readonly members: Member[],
    readonly cablings: Cabling[],
    readonly policy: Policy | undefined,
    earlier?: Fleet,
  ) {
    const own = members.filter(({ isNested }) => !isNested);
    const isRead = earlier?.members === members && earlier.policy === policy;
    this.read = isRead ? earlier.read : digestAll(own, policy, `Reading ${name}`);
    tell("Comparing the nodes");
    const network = cablings.length > 0 ? cablings : undefined;
    this.report = reportFleet(this.read.nodes, this.read.unreadable, { policy, network });
    this.network = network && reportNetwork(judgeWithNodes(network, this.forNetwork, { policy }));
  }

  /** Where no snapshot can be read, the cables still can. */
  get forNetwork(): ReadNodes<FleetNode> {
    return this.read.nodes.length > 0 ? this.read : { nodes: [], unreadable: [] };
  }

  get summary(): FleetSummary {
    const { name, members, cablings, read } = this;
    const nested = members.filter(({ isNested }) => isNested).length;
    const hasPast = nested > 0 || byHost(read.nodes.filter(({ time }) => time)).some(({ length }) => length > 1);
    const has = { fleet: members.length > nested, history: hasPast, network: cablings.length > 0 };
    const views = (["fleet", "history", "network"] as const).filter((view) => has[view]);
    return { name, views, listings: cablings.map((cabling) => cabling.name), nested };
  }

  /** The snapshots of one host are a history first. */
  get firstView(): FleetView {
    const { views } = this.summary;
    return views.includes("history") && byHost(this.read.nodes).length === 1 && this.read.nodes.length > 1
      ? "history"
      : views[0];
  }

  /** As `history` reads a folder: with the folders within it. */
  get history(): { report: HistoryReport; nodes: FleetNode[] } {
    if (this.past) return this.past;
    const { members, policy, read } = this;
    const nested = digestAll(
      members.filter(({ isNested }) => isNested),
      policy,
      "Reading the folders within",
    );
    const nodes = [...read.nodes, ...nested.nodes];
    let done = 0;
    const counted = nodes.map((node) => ({
      ...node,
      load: () => {
        tell("Following each host", done++, nodes.length);
        return node.load();
      },
    }));
    this.past = { report: reportHistory(counted, [...read.unreadable, ...nested.unreadable], { policy }), nodes };
    return this.past;
  }

  /** An outlier's peer, a node of the group that it ties with, or another of its own group. */
  private peerOf(host: string): string | undefined {
    const { outliers, groups, ties } = this.report;
    const group = groups.find(({ hosts }) => hosts.includes(host));
    const rival = ties
      .find(({ fingerprints }) => fingerprints.includes(group?.fingerprint ?? ""))
      ?.fingerprints.find((one) => one !== group?.fingerprint);
    const candidates = [
      outliers.find((outlier) => outlier.host === host)?.peer,
      groups.find(({ fingerprint, standing }) => fingerprint === rival && standing === "tie")?.hosts[0],
      ...(group?.hosts.slice(0, 2) ?? []),
    ];
    return candidates.find((peer) => peer !== undefined && peer !== host);
  }

  /** A node and, if it has one, the peer to hold it against. */
  withPeer(host: string): FleetNode[] {
    const nodes = newestOfEach(this.read.nodes, []);
    const found = [host, this.peerOf(host)].map((name) => nodes.find((node) => node.host === name));
    if (!found[0]) throw new InputError(`there is no snapshot of ${host}`);
    return found.filter((node) => node !== undefined);
  }
}
