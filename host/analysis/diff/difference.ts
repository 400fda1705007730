import type { Counterparts, RawChange } from "../../core/compare.js";
import type { MachineNode } from "../../core/machine.js";
import type { Severity } from "../../snapshot/generated/common.js";
import type { Change } from "../../snapshot/generated/diff.js";
import type { RuleName } from "../rules/index.js";
import type { Draft } from "../rules/run.js";
import type { VersionTopic } from "../rules/versions.js";

/** A change, while rules and a policy may still act on it. */
export interface Difference extends Pick<Draft, "severity" | "message" | "expected" | "seen" | "alike"> {
  kind: Change["kind"];
  /** The rule that reports it; none for what is only information. */
  rule?: RuleName;
  /** The rules that tell the same fault without a baseline. */
  sameAs?: RuleName[];
  /** The one that it is named after first. */
  members: Counterparts[];
  /** Whose address it is filed under; by default the old one. Null for none. */
  side?: "old" | "now" | null;
  /** As the core found it. */
  raw?: RawChange;
  /** For an attribute: its name. */
  setting?: string;
  /** For another version of something: of what. `companion` comes along with a driver or firmware. */
  version?: VersionTopic | "companion";
}

/** Each in the new machine, unless it is missing there. */
export const nodesOf = ({ members }: Difference): MachineNode[] =>
  members.map(({ old, now }) => (now ?? old) as MachineNode);

export function toChange({ kind, severity, message, members, side = "old", rule }: Difference): Change {
  const named = side === null ? undefined : members[0];
  const node = side && (named?.[side] ?? named?.old ?? named?.now);
  return {
    kind,
    severity,
    address: node?.address ?? null,
    newAddress: named?.now?.address ?? null,
    label: node?.label || null,
    slot: node?.slot?.name ?? null,
    message,
    ...(rule && severity !== "info" && { rule }),
    affected: members.map(({ old, now }) => ({
      label: (old ?? now)?.label ?? "",
      address: old?.address ?? null,
      newAddress: now?.address ?? null,
    })),
  };
}

export function toDraft(difference: Difference, rule: RuleName): Draft {
  const { severity, message, expected, seen, alike } = difference;
  return { rule, severity, message, expected, seen, alike, nodes: nodesOf(difference) };
}

export function coverageNote(severity: Severity, message: string, members: Counterparts[] = []): Difference {
  return { kind: "coverage", severity, message, members, side: null };
}
