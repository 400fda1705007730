// The one verdict on a network: its rules, a baseline and a policy.

import { distinct, groupBy } from "../../model/collections.js";
import { worstFirst } from "../../model/severity.js";
import type { NetworkFinding, NetworkReport } from "../../snapshot/generated/network.js";
import type { Policy, Waiver } from "../../snapshot/generated/policy.js";
import { capitalized, listOf } from "../../wording/words.js";
import { toRuleName, validatePolicy } from "../check/policy.js";
import { policyFor } from "../check/sections.js";
import { NETWORK_RULES, RULES, type RuleName } from "../rules/index.js";
import type { NetworkFault, NetworkSubject } from "../rules/network/rule.js";
import type { OwnPolicy } from "../rules/rule.js";
import { compareNetworks } from "./changes.js";
import { cableId, type Host, type HostPort, isTrunk, type Network, portName } from "./parts.js";
import { fitHosts } from "./patterns.js";

export interface Found extends NetworkFault {
  rule: RuleName;
}

export interface NetworkJudgement extends Pick<NetworkReport, "notChecked" | "passed" | "notApplicable"> {
  subject: NetworkSubject;
  /** Worst first. */
  found: Found[];
  waived: { fault: Found; reason: string }[];
}

export interface JudgeOptions {
  before?: Network;
  policy?: Policy;
  require?: readonly string[];
}

function runRules(subject: NetworkSubject): { found: Found[]; gaps: Map<RuleName, string>; ran: Set<RuleName> } {
  const results = { found: [] as Found[], gaps: new Map<RuleName, string>(), ran: new Set<RuleName>() };
  for (const rule of NETWORK_RULES) {
    const unchecked = new Map<string, Set<string>>();
    rule.run(subject, {
      fine: () => results.ran.add(rule.name),
      unchecked(why, what) {
        if (!unchecked.has(why)) unchecked.set(why, new Set());
        if (what) unchecked.get(why)?.add(what);
      },
      fault: (fault) => results.found.push({ ...fault, rule: rule.name }),
    });
    const reasons = [...unchecked].map(([why, what]) => (what.size > 0 ? `${listOf([...what], 4)}: ${why}` : why));
    if (reasons.length > 0) results.gaps.set(rule.name, reasons.join("; "));
  }
  return results;
}

/** The most exact of what it names. */
const partsOf = ({ cables, hosts, switches }: Found): unknown[] => cables ?? (hosts?.length ? hosts : switches) ?? [];

/** A fault that two rules find is told once. A cable that has moved off its rail is told with its cure. */
function withoutEchoes(all: Found[]): Found[] {
  const told = new Map(
    [...groupBy(all, ({ rule }): string => rule)].map(([rule, own]) => [
      rule,
      new Set(own.flatMap((fault) => [...partsOf(fault), ...(fault.switches ?? [])])),
    ]),
  );
  const isTold = (fault: Found, rules: string[] = []): boolean =>
    partsOf(fault).length > 0 && partsOf(fault).every((part) => rules.some((rule) => told.get(rule)?.has(part)));
  return all.flatMap((fault) => {
    if (isTold(fault, NETWORK_RULES.find(({ name }) => name === fault.rule)?.yieldsTo)) return [];
    if (fault.rule === "cable-moved" && isTold(fault, ["rail"])) return [];
    const hasMoved = fault.rule === "rail" && isTold(fault, ["cable-moved"]);
    return hasMoved ? { ...fault, message: `${fault.message} (moved since the baseline)` } : fault;
  });
}

const portsOf = ({ cables = [] }: Found): HostPort[] => cables.flatMap((cable) => (isTrunk(cable) ? [] : cable));

/** `name` may be a host's, a port's or a switch's, or a GUID. */
function covers({ devices }: Waiver, fault: Found, host: Host | undefined): boolean {
  if (!devices) return true;
  const { name, slot, kind = "nic" } = devices;
  const ports = portsOf(fault).filter((port) => port.host === host);
  const adapters = [...ports.flatMap(({ seen }) => seen ?? []), ...(fault.adapters ?? [])];
  const names = [
    host?.name,
    ...ports.flatMap((port) => [portName(port), port.described, port.listed.guid]),
    ...adapters.flatMap((adapter) => [adapter.name, adapter.address]),
    ...[...(fault.switches ?? []), ...ports.map(({ leaf }) => leaf)].flatMap((one) => [one.name, one.guid]),
  ];
  const isAmong = (wanted: unknown, all: (string | null | undefined)[]): boolean =>
    wanted === undefined || all.some((one) => one?.toLowerCase() === `${wanted}`.toLowerCase());
  const isOnlyKnown = devices.id === undefined && devices.model === undefined;
  return (
    isOnlyKnown &&
    kind === "nic" &&
    isAmong(name, names) &&
    isAmong(
      slot,
      adapters.map((adapter) => adapter.slot),
    )
  );
}

/** Each of its hosts has its own sections of the policy, and the strictest decides. */
function weigh(fault: Found, policyOf: (host?: Host) => OwnPolicy): { fault: Found; reason?: string } | undefined {
  const [strictest] = (fault.hosts?.length ? fault.hosts : [undefined])
    .flatMap((host) => {
      const { severity: own = {}, waive = [] } = policyOf(host);
      const severity = own[fault.rule] ?? fault.severity;
      const reason = waive.find((waiver) => waiver.rule === fault.rule && covers(waiver, fault, host))?.reason;
      return severity === "off" ? [] : { severity, reason };
    })
    .sort((a, b) => Number(a.reason !== undefined) - Number(b.reason !== undefined) || worstFirst(a, b));
  return strictest && { fault: { ...fault, severity: strictest.severity }, reason: strictest.reason };
}

export function judgeNetwork(network: Network, { before, policy, require = [] }: JudgeOptions = {}): NetworkJudgement {
  if (policy) validatePolicy(policy);
  const policyOf = (host?: Host): OwnPolicy =>
    policyFor({ host: host?.name ?? null, model: host?.adapters?.model }, policy);
  const common = policyOf();
  const required = [...(common.require ?? []), ...require].map(toRuleName);
  const subject = { ...network, fits: fitHosts(network), changes: before && compareNetworks(before, network) };
  const { found: all, gaps, ran } = runRules(subject);
  const warnsAlready = before && all.some(({ severity }) => severity === "warning");
  const normal = new Set(
    warnsAlready ? runRules({ ...before, fits: fitHosts(before) }).found.map(({ message }) => message) : [],
  );

  const found: Found[] = [];
  const waived: NetworkJudgement["waived"] = [];
  const weighed = all.flatMap((one) => weigh(one, policyOf) ?? []);
  for (const { fault, reason } of weighed) {
    const isNormal = fault.severity === "warning" && normal.has(fault.message);
    if (reason || isNormal) waived.push({ fault, reason: reason ?? "the baseline has it too" });
    else found.push(fault);
  }

  const names = NETWORK_RULES.map(({ name }) => name);
  const isOn = (rule: RuleName): boolean => common.severity?.[rule] !== "off" || required.includes(rule);
  const isFaulty = (rule: RuleName): boolean => all.some((fault) => fault.rule === rule);
  const idle = names.filter((rule) => !ran.has(rule) && !gaps.has(rule) && !isFaulty(rule));
  for (const rule of idle.filter((one) => required.includes(one)))
    gaps.set(rule, RULES[rule].needs ? `needs ${RULES[rule].needs}` : "there is nothing to compare");
  for (const [rule, reason] of gaps)
    if (required.includes(rule))
      found.push({ rule, severity: "error", message: `Required, but not checked: ${reason}` });
  return {
    subject,
    found: withoutEchoes(found).sort(worstFirst),
    waived,
    notChecked: [...gaps].flatMap(([rule, reason]) => (isOn(rule) ? { rule, reason } : [])),
    passed: names.filter((rule) => ran.has(rule) && !gaps.has(rule) && !isFaulty(rule) && isOn(rule)),
    notApplicable: idle.filter((rule) => !gaps.has(rule)),
  };
}

export function toNetworkFinding(fault: Found): NetworkFinding {
  const { rule, severity, cure, hosts = [], switches = [], cables = [], adapters = [], expected, seen } = fault;
  // The name of a host or switch keeps its case.
  const message = /^(the|all|no) /.test(fault.message) ? capitalized(fault.message) : fault.message;
  const partsOn = (host: Host): NetworkFinding["cases"][number]["parts"] => [
    ...portsOf(fault).flatMap((port) => {
      const { slot = null, address = null } = port.seen ?? {};
      return port.host === host ? { slot, address, part: portName(port), serial: port.listed.guid } : [];
    }),
    ...adapters.map(({ slot, address, name, part, guid }) => ({ slot, address, part: name ?? part, serial: guid })),
  ];
  const told = { message, ...(seen !== undefined && { expected, seen }) };
  const [at] = [...switches, ...portsOf(fault).map(({ leaf }) => leaf)];
  return {
    rule,
    severity,
    hosts: hosts.map(({ name }) => name),
    message,
    cost: RULES[rule].cost,
    remedy: cure ? `${capitalized(cure)}.` : RULES[rule].remedy,
    switches: distinct(switches.map(({ id }) => id)),
    cables: cables.map(cableId),
    cases:
      hosts.length > 0
        ? hosts.map((host) => ({ host: host.name, ...told, parts: partsOn(host) }))
        : [{ host: at?.name ?? "network", ...told, parts: [] }],
  };
}
