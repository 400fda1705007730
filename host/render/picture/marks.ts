// Findings and changes, tied to the nodes that a picture marks.
import type { Machine, MachineNode } from "../../core/machine.js";
import { distinct } from "../../model/collections.js";
import type { Finding } from "../../snapshot/generated/check.js";
import type { Change } from "../../snapshot/generated/diff.js";
import { noun } from "../../wording/devices.js";
import { capitalized } from "../../wording/words.js";
import type { Ghost, Mark } from "./index.js";

export type Side = "before" | "after";

/** By address, and by label where two chips share one or there is none. */
function nodeAt(machine: Machine, address: string | null, label: string | null): MachineNode | undefined {
  const candidates = machine.nodes.filter((node) => node.address === address);
  return candidates.find((node) => label && node.label === label) ?? (address === null ? undefined : candidates[0]);
}

/** Every device that a finding covers, the one that it is filed under first. */
export function findingNodes(machine: Machine, { affected }: Finding): MachineNode[] {
  return distinct(affected.flatMap(({ address, label }) => nodeAt(machine, address, label) ?? []));
}

export function findingMarks(machine: Machine, findings: Finding[]): Mark[] {
  return findings.flatMap((finding) => {
    const { severity, rule, message } = finding;
    return findingNodes(machine, finding).map(({ index }) => ({ node: index, severity, word: rule, message }));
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

/** The devices that the earlier machine, or a peer, has and this one lacks. */
export function missingDevices(before: Machine, changes: Change[], isPeer = false): Ghost[] {
  return changes
    .filter(({ kind, severity, newAddress }) => kind === "missing" && severity !== "info" && newAddress === null)
    .flatMap((change) => changedNodes(before, change, "before"))
    .filter((node) => node.isEndpoint && node.matters)
    .map((node) => ({
      // Its label may now be another device's.
      label: node.address ? capitalized(noun(node)) : node.label,
      name: node.name,
      node: node.index,
      detail: [
        node.slot && `slot ${node.slot.name}`,
        node.address && (isPeer ? "a peer has it" : `was ${node.address}`),
      ]
        .filter(Boolean)
        .join(" · "),
    }));
}
