import type { Cabling } from "../../model/cabling.js";
import { groupBy, groupsOf } from "../../model/collections.js";
import { expandHosts } from "../../model/hostlist.js";
import { matchHosts } from "../../model/hosts.js";
import { InputError, naming } from "../../snapshot/errors.js";
import type { FleetReport } from "../../snapshot/generated/fleet.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { listOf } from "../../wording/words.js";
import { validatePolicy } from "../check/policy.js";
import { applies, policyFor } from "../check/sections.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { joinNetwork } from "../network/join.js";
import { judgeNetwork, type NetworkJudgement } from "../network/judge.js";
import { FLEET_RULES } from "../rules/index.js";
import { toDrafts } from "../rules/run.js";
import type { DigestOptions, FleetNode } from "./digest.js";
import { digest } from "./digest.js";
import { mapFabric } from "./fabric.js";
import { Findings, weighed } from "./findings.js";
import { ambiguity, asNodes, newestCandidates, timeOf } from "./hosts.js";
import { withNetwork } from "./network.js";
import { findOutliers } from "./outliers.js";

export interface FleetOptions {
  /** The hosts that should be there, in Slurm's notation: `node[001-512]`. */
  expect?: string;
  /** Seconds after which a snapshot is stale. */
  maxAge?: number;
  /** What age is counted from; the present by default. */
  now?: Date;
  policy?: Policy;
  /** Listings of the fabrics between the nodes, whose findings join theirs. */
  network?: Cabling | Cabling[];
}

/** A node that is read when needed and then let go, so that a fleet of any size fits in memory. */
export interface FleetSource {
  name: string;
  /** Throws `InputError` if it is damaged. */
  open(): MachineInput;
}

export type Unreadable = FleetReport["unreadable"][number];

export function toUnreadable(file: string, error: unknown): Unreadable {
  if (!(error instanceof InputError)) throw error;
  return { file, reason: error.message.replace(`${file}: `, "") };
}

export function readNodes(
  inputs: Iterable<MachineInput | FleetSource>,
  policy?: Policy,
  options?: DigestOptions,
): {
  nodes: FleetNode[];
  unreadable: Unreadable[];
} {
  if (policy) validatePolicy(policy);
  const nodes: FleetNode[] = [];
  const unreadable: Unreadable[] = [];
  for (const input of inputs) {
    const source =
      "open" in input ? input : { name: `node ${nodes.length + unreadable.length + 1}`, open: () => input };
    const load: FleetNode["load"] = () => naming(source.name, () => analyze(source.open()));
    try {
      nodes.push({ ...digest(load(), source.name, policy, options), load });
    } catch (error) {
      unreadable.push(toUnreadable(source.name, error));
    }
  }
  return { nodes, unreadable };
}

function holdToPeers(nodes: FleetNode[], findings: Findings, policy: Policy | undefined): void {
  const odd = FLEET_RULES.flatMap((rule) =>
    (rule.amongPeers?.(nodes) ?? []).map(([node, faultsOf]) => ({ rule, node, faultsOf })),
  );
  for (const [node, found] of groupBy(odd, (one) => one.node)) {
    const [machine, own] = [node.load(), policyFor(node, policy)];
    for (const { rule, faultsOf } of found) {
      for (const finding of toDrafts(rule.name, faultsOf(machine, own)).flatMap((draft) =>
        weighed(draft, own, machine),
      ))
        findings.add(node.host, finding, rule.sameAs);
    }
  }
}

/** With a `network`, the digests must have been made for one. */
export function judgeFleet(
  all: FleetNode[],
  unreadable: Unreadable[],
  { expect, maxAge, now = new Date(), policy, network: cablings }: FleetOptions,
): { report: FleetReport; network?: NetworkJudgement } {
  const notices: string[] = [];
  const candidates = newestCandidates(all, notices);
  const nodes = asNodes(candidates);
  const expected = expect === undefined ? [] : [...new Set(expandHosts(expect))];
  const hosts = candidates.map(([{ host }]) => host);
  const { isAsked, absent: missing } = matchHosts(hosts, expected);
  const unexpected = expect === undefined ? [] : hosts.filter((host) => !isAsked(host));
  if (unexpected.length > 0) notices.push(`not among the expected hosts: ${listOf(unexpected)}`);
  // A snapshot with no time cannot be shown to be fresh.
  const isFresh = (node: FleetNode): boolean => maxAge === undefined || now.getTime() - timeOf(node) <= maxAge * 1000;
  const stale = nodes.filter((node) => !isFresh(node));

  const findings = new Findings(policy);
  for (const node of nodes) for (const finding of node.findings) findings.add(node.host, finding);
  const { models, ...shapes } = findOutliers(nodes, findings, policy);
  for (const model of models)
    holdToPeers(
      model.flatMap((shape) => shape.nodes),
      findings,
      policy,
    );
  const fabric = mapFabric(nodes);
  for (const { rule, ...fault } of fabric.fabricFindings) findings.addBetween(rule, fault);
  findings.addUnreadable(unreadable);
  for (const host of missing)
    findings.note({ host }, "missing-host", "error", "Expected, but there is no snapshot of it");
  for (const node of stale)
    findings.note(node, "stale", "error", node.time ? `Its snapshot is from ${node.time}` : "Its snapshot has no time");
  for (const own of candidates)
    if (own.length > 1) findings.note(own[0], "duplicate-host", "warning", `${ambiguity(own)}; each is checked`);
  for (const [at, section] of (policy?.sections ?? []).entries())
    if (!nodes.some((node) => applies(section, node)))
      notices.push(`section ${at + 1} of the policy (${section.model ?? section.hosts}) is for none of these nodes`);

  const gaps = groupsOf(
    nodes.flatMap(({ unchecked }) => unchecked),
    ({ rule }) => rule,
  );
  const network = cablings && judgeNetwork(joinNetwork(cablings, nodes), { policy });
  const report = {
    nodes: nodes.length,
    ...findings.report(),
    notChecked: gaps.map(({ 0: { rule, reason }, length }) => ({ rule, nodes: length, reason })),
    ...shapes,
    unreadable,
    missing,
    stale: stale.map(({ host, time }) => ({ host, time })),
    ...fabric,
    notices,
  };
  return { report: network ? withNetwork(report, network) : report, network };
}

export function reportFleet(all: FleetNode[], unreadable: Unreadable[], options: FleetOptions): FleetReport {
  return judgeFleet(all, unreadable, options).report;
}

/** Runs every rule on every node, holds each to the majority of its model, and maps their fabrics. */
export function fleet(inputs: Iterable<MachineInput | FleetSource>, options: FleetOptions = {}): FleetReport {
  const { nodes, unreadable } = readNodes(inputs, options.policy, { forNetwork: options.network !== undefined });
  return reportFleet(nodes, unreadable, options);
}
