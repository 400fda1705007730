// Findings and changes, tied to the nodes that a picture marks.
import type { Machine, MachineNode } from "../../core/machine.js";
import type { Finding } from "../../snapshot/generated/check.js";
import type { Change } from "../../snapshot/generated/diff.js";
import { capitalized, noun } from "../../wording/words.js";
import type { Ghost, Mark } from "./index.js";

export type Side = "before" | "after";

/** By address, and by label where two chips share one or there is none. */
export function nodeAt(machine: Machine, address: string | null, label: string | null): MachineNode | undefined {
  const candidates = machine.nodes.filter((node) => node.address === address);
  return candidates.find((node) => label && node.label === label) ?? (address === null ? undefined : candidates[0]);
}

export function findingMarks(machine: Machine, findings: Finding[]): Mark[] {
  return findings.flatMap(({ address, label, severity, rule, message }) => {
    const node = nodeAt(machine, address, label);
    return node ? { node: node.index, severity, word: rule, message } : [];
  });
}

/** What a change is about on one side, the main part first; nothing if it is not there. */
export function changedNodes(machine: Machine, change: Change, side: Side): MachineNode[] {
  if (change.kind === "added" && side === "before") return [];
  const nodes = change.affected.flatMap(({ address, newAddress, label }) => {
    const here = side === "before" ? address : newAddress;
    // A device of a paste has no address on either side, only a label.
    const isAbsent = here === null && (address !== null || (side === "after" && change.kind === "missing"));
    return (isAbsent ? undefined : nodeAt(machine, here, label)) ?? [];
  });
  return [...new Set(nodes)];
}

export function changeMarks(machine: Machine, changes: Change[], side: Side): Mark[] {
  return changes.flatMap((change) => {
    const { kind, severity, message } = change;
    // These touch whole trees, and would bury the rest.
    if (kind === "renumbered" || kind === "coverage") return [];
    return changedNodes(machine, change, side).map(({ index }) => ({ node: index, severity, word: kind, message }));
  });
}

/** The devices that the earlier machine had and the later one lacks. */
export function missingDevices(before: Machine, changes: Change[]): Ghost[] {
  return changes
    .filter(({ kind, severity, newAddress }) => kind === "missing" && severity !== "info" && newAddress === null)
    .flatMap((change) => changedNodes(before, change, "before"))
    .filter((node) => node.isEndpoint && node.matters)
    .map((node) => ({
      // Its label may now be another device's.
      label: node.address ? capitalized(noun(node)) : node.label,
      name: node.name,
      detail: [node.slot && `slot ${node.slot.name}`, node.address && `was ${node.address}`]
        .filter(Boolean)
        .join(" · "),
    }));
}
