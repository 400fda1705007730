// A fleet's findings: each host's own, as plain data, and then each fault once.

import type { Machine } from "../../core/machine.js";
import { groupsOf, withoutUnknowns } from "../../model/collections.js";
import { compareHosts } from "../../model/hosts.js";
import { worstFirst } from "../../model/severity.js";
import type { FaultyPart } from "../../snapshot/generated/check.js";
import type { Severity } from "../../snapshot/generated/common.js";
import type { FleetFinding, FleetReport } from "../../snapshot/generated/fleet.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import type { Identity } from "../check/sections.js";
import { policyFor } from "../check/sections.js";
import { weigh } from "../check/waivers.js";
import { placeOf, toPart } from "../places.js";
import { hostsOf } from "../rules/fleet/domains.js";
import type { RuleName } from "../rules/index.js";
import { RULES } from "../rules/index.js";
import { isShortBoard, namesMissingGpu } from "../rules/machine/device-lost.js";
import type { HostsFault, OwnPolicy } from "../rules/rule.js";
import type { Draft } from "../rules/run.js";

export interface HostFinding extends Pick<Draft, "rule" | "severity" | "message" | "expected" | "seen"> {
  /** Where on the host it is. With `alike`, equal for the same fault on another host. */
  places: string[];
  alike: string;
  parts: FaultyPart[];
  /** The reason of the waiver that covers it. */
  waived?: string;
  /** That GPUs are gone, by their number or by name. A host is told only of the latter if it has both. */
  loss?: "counted" | "named";
}

/** `own` is the host's machine: what is missing belongs to another, whose serials are not this one's. */
export function toHostFinding(draft: Draft, own?: Machine, waived?: string): HostFinding {
  const { rule, severity, message, expected, seen, alike = seen ?? "", nodes } = draft;
  const parts = nodes.map((node) => (node.machine === own ? toPart(node) : { ...toPart(node), serial: null }));
  const loss = isShortBoard(draft) ? "counted" : namesMissingGpu(draft) ? "named" : undefined;
  return { rule, severity, message, expected, seen, alike, places: nodes.map(placeOf), parts, waived, loss };
}

/** With the policy's severity and waivers; none if its rule is off. */
export function weighed(draft: Draft, policy: OwnPolicy, own?: Machine): HostFinding[] {
  const found = weigh(draft, policy);
  return found ? [toHostFinding(found.draft, own, found.reason)] : [];
}

export class Findings {
  private readonly byHost = new Map<string, HostFinding[]>();
  private readonly between: FleetFinding[] = [];

  constructor(private readonly policy?: Policy) {}

  /** A fault that one of the rules `sameAs` has told in the same place is not told again, but takes the worse severity. */
  add(host: string, finding: HostFinding, sameAs: string[] = []): void {
    const known = this.byHost.get(host) ?? [];
    this.byHost.set(host, known);
    const same = known.filter(
      ({ rule, places }) => sameAs.includes(rule) && places.some((place) => finding.places.includes(place)),
    );
    if (same.length === 0) known.push({ ...finding });
    else
      for (const other of same)
        if (!finding.waived && worstFirst(finding, other) < 0) other.severity = finding.severity;
  }

  /** A finding about a host's snapshot as such. */
  note(identity: Identity & { host: string }, rule: RuleName, severity: Severity, message: string): void {
    for (const finding of weighed({ rule, severity, message, nodes: [] }, policyFor(identity, this.policy)))
      this.add(identity.host, finding);
  }

  addUnreadable(files: FleetReport["unreadable"]): void {
    for (const { file, reason } of files)
      this.add(
        file,
        toHostFinding({ rule: "unreadable", severity: "error", message: reason, alike: reason, nodes: [] }),
      );
  }

  /** A fault that lies between hosts, and names them itself. */
  addBetween(rule: RuleName, { severity, hosts, message }: HostsFault): void {
    const found = weigh({ rule, severity, nodes: [] }, policyFor({ host: null }, this.policy));
    const { cost, remedy } = RULES[rule];
    const cases = [{ host: hosts.at(-1) as string, message, parts: [] }];
    if (found && !found.reason)
      this.between.push({ rule, severity: found.draft.severity, hosts, message, cost, remedy, cases });
  }

  report(): Pick<FleetReport, "findings" | "waived"> {
    const all = [...this.byHost]
      .sort(([a], [b]) => compareHosts(a, b))
      .flatMap(([host, own]) =>
        own
          .filter(({ loss }) => loss !== "counted" || !own.some((other) => other.loss === "named"))
          .map((finding) => ({ ...finding, host })),
      );
    const findings = groupsOf(
      all.filter(({ waived }) => !waived),
      faultKey,
    ).map((group): FleetFinding => {
      const [{ rule, severity, message }] = group;
      const cases = group.map(({ host, message, expected, seen, parts }) =>
        withoutUnknowns({ host, message, expected, seen, parts }),
      );
      return {
        rule,
        severity,
        hosts: hostsOf(group),
        message,
        cost: RULES[rule].cost,
        remedy: RULES[rule].remedy,
        cases,
      };
    });
    const waived = groupsOf(
      all.filter((finding) => finding.waived),
      ({ rule, waived }) => `${rule} ${waived}`,
    );
    return {
      findings: [...findings, ...this.between].sort(worstFirst),
      waived: waived.map((group) => ({
        rule: group[0].rule,
        reason: group[0].waived as string,
        hosts: hostsOf(group),
      })),
    };
  }
}

export function faultKey({ rule, severity, alike, places }: HostFinding): string {
  return [rule, severity, alike, ...places.toSorted()].join("\n");
}
