// What a policy makes of a network's faults.

import { worstFirst } from "../../model/severity.js";
import type { Waiver } from "../../snapshot/generated/policy.js";
import type { RuleName } from "../rules/index.js";
import { type NetworkFault, portsOf } from "../rules/network/rule.js";
import type { OwnPolicy } from "../rules/rule.js";
import { type Host, portName } from "./parts.js";

/** `name` may be a host's, a port's or a switch's, or a GUID. */
function covers({ devices }: Waiver, fault: NetworkFault, host: Host | undefined): boolean {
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
export function weigh<Found extends NetworkFault & { rule: RuleName }>(
  fault: Found,
  policyOf: (host?: Host) => OwnPolicy,
): { fault: Found; reason?: string } | undefined {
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
