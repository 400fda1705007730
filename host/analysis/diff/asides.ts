// What differs between two machines without bearing on how they are wired: names, attributes and coverage.

import type { Comparison, Matched } from "../../core/compare.js";
import { ChangeType, Match } from "../../core/compare.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import { groupBy } from "../../model/collections.js";
import type { Attribute, Indices } from "../../model/facts.js";
import { isUp, rdmaPorts } from "../../model/ports.js";
import type { Change } from "../../snapshot/generated/diff.js";
import { brief, capitalized, listOf, plural, subject } from "../../wording/words.js";
import { createChange } from "./wording.js";

const differ = <T>(a: T | null | undefined, b: T | null | undefined): boolean => a != null && b != null && a !== b;

function otherIndices({ old, now }: Matched): string[] {
  const [before, after] = [old.part.indices, now.part.indices];
  if (!before || !after) return [];
  const libraries = (Object.keys(before) as (keyof Indices)[]).filter((library) =>
    differ(before[library], after[library]),
  );
  return libraries.map((library) => `${library}:${before[library]} is now ${library}:${after[library]}`);
}

export function renumbering({ matched }: Comparison): Change[] {
  const stayed = matched.filter(({ match }) => match === Match.Stayed);
  const readdressed = stayed.filter(({ old, now }) => differ(old.address, now.address));
  const reindexed = stayed.filter((pair) => otherIndices(pair).length > 0);
  const members = [...new Set([...readdressed, ...reindexed])];
  if (members.length === 0) return [];
  const example =
    readdressed.find(({ old }) => old.isImportant) ?? readdressed.find(({ old }) => old.isEndpoint) ?? readdressed[0];
  const parts = [
    example &&
      `other bus numbers for ${plural(readdressed.length, "function")} (${example.old.address} is now ${example.now.address})`,
    reindexed.length > 0 &&
      `other indices for ${plural(reindexed.length, "device")} (${otherIndices(reindexed[0])[0]})`,
  ];
  const message = `${capitalized(parts.filter(Boolean).join(", and "))}; each is where it was`;
  return [createChange("renumbered", "info", message, members, example ?? members[0], "")];
}

function changedAttributes(before: readonly Attribute[], after: readonly Attribute[]): string[] {
  return before.flatMap(({ name, value, unit, state }) => {
    const now = after.find((attribute) => attribute.name === name)?.value;
    const suffix = unit ? ` ${unit}` : "";
    return !state && differ(value, now) ? `${name} is ${now}${suffix}, was ${value}${suffix}` : [];
  });
}

function attributesOf({ part }: MachineNode): Attribute[] {
  return [
    ...(part.attributes ?? []),
    { name: "driver", value: part.driver ?? null },
    { name: "IOMMU mode", value: part.iommuType ?? null },
  ];
}

/** A replaced part's attributes are expected to differ, and a dead one's to be gone. */
export function sameDevices({ matched, changes }: Comparison): Matched[] {
  const replaced = new Set(
    changes.flatMap(({ type, members }) => (type === ChangeType.Replaced ? members.map(({ old }) => old) : [])),
  );
  return matched.filter(
    ({ old, now, match }) => old.isImportant && match !== Match.Guessed && !now.isLost && !replaced.has(old),
  );
}

/** The same change on several devices is one change. */
function warnOf(pairs: Matched[], describe: (pair: Matched) => string[]): Change[] {
  const described = pairs.flatMap((pair) => describe(pair).map((text) => ({ pair, text })));
  return [...groupBy(described, ({ text }) => text)].map(([text, group]) => {
    const members = group.map(({ pair }) => pair);
    const message = `${capitalized(subject(members.map(({ old }) => old)))}: ${text}`;
    return createChange("attribute", "warning", message, members, members[0], text);
  });
}

export function attributeChanges(comparison: Comparison): Change[] {
  return [
    ...warnOf(sameDevices(comparison), ({ old, now }) => changedAttributes(attributesOf(old), attributesOf(now))),
    ...changedAttributes(comparison.before.attributes, comparison.after.attributes).map((text) =>
      createChange("attribute", "info", `The ${text}`, []),
    ),
  ];
}

/** How the RDMA ports that were up are worse off. */
export function worsePorts({ old, now }: Matched): string[] {
  return rdmaPorts(old.part).flatMap((was) => {
    const port = rdmaPorts(now.part).find(({ number }) => number === was.number);
    if (!port || !isUp(was)) return [];
    if (isUp(port) === false) return `RDMA port ${was.number} is ${port.state}, was ${was.state}`;
    const isSlower = port.gigabits && port.gigabits < (was.gigabits ?? 0);
    return isSlower ? `RDMA port ${was.number} runs at ${port.gigabits} Gb/s, was ${was.gigabits} Gb/s` : [];
  });
}

export function portChanges(pairs: Matched[]): Change[] {
  return warnOf(pairs, worsePorts);
}

const hasWhole = ({ snapshot }: Machine, kind: string): boolean =>
  snapshot.sources.some((source) => source.kind === kind && source.status === "ok");

/** What one side's evidence has that the other's lacks. */
function surplus(comparison: Comparison, side: "old" | "now"): string[] {
  const [machine, other] =
    side === "old" ? [comparison.before, comparison.after] : [comparison.after, comparison.before];
  const kindsOf = ({ readings }: Machine): string[] => readings.map(({ kind }) => kind);
  const kinds = [...new Set(kindsOf(machine))].filter((kind) => !kindsOf(other).includes(kind));
  const otherSide = side === "old" ? "now" : "old";
  const registers = comparison.matched.filter(
    (pair) => pair[side].isConfigRead && !pair[otherSide].isConfigRead && !pair[otherSide].isLost,
  );
  const whole = kindsOf(other).filter((kind) => hasWhole(machine, kind) && !hasWhole(other, kind));
  const type = side === "old" ? ChangeType.OnlyOld : ChangeType.OnlyNew;
  const listed =
    comparison.changes.find((change) => change.type === type)?.members.map((member) => member[side] as MachineNode) ??
    [];
  const devices = listed.filter(({ matters }) => matters).map(brief);
  return [
    kinds.length > 0 && `the ${kinds.length > 1 ? "sources" : "source"} ${kinds.join(", ")}`,
    registers.length > 0 &&
      `the config space of ${plural(registers.length, "function")} (ACS, port types, serials; reading it needs root)`,
    registers.length === 0 && whole.length > 0 && `all of ${whole.join(", ")}`,
    devices.length > 0 && `${listOf(devices)} (which the other may just not list)`,
    listed.length > devices.length && plural(listed.length - devices.length, "other function"),
  ].filter((item) => item !== false);
}

/** One notice of all that could not be compared. */
export function coverage(comparison: Comparison): Change[] {
  const [lost, gained] = [surplus(comparison, "old"), surplus(comparison, "now")];
  const failed = comparison.after.snapshot.sources.filter(
    ({ kind, status }) => (status === "timeout" || status === "failed") && hasWhole(comparison.before, kind),
  );
  const sentences = [
    lost.length > 0 && `Less coverage: only the old has ${lost.join("; ")}.`,
    ...failed.map(
      ({ kind, status, reason }) =>
        `The new ${kind} ${status === "timeout" ? "hung" : "failed"}${reason ? `: ${reason}` : ""}.`,
    ),
    gained.length > 0 && `More coverage: only the new has ${gained.join("; ")}.`,
    comparison.matched.some(({ match }) => match === Match.Guessed) &&
      "Devices known only by an index are not compared, since their count changed.",
  ].filter(Boolean);
  const members = comparison.changes.flatMap(({ type, members }) =>
    type === ChangeType.OnlyOld || type === ChangeType.OnlyNew ? members : [],
  );
  return sentences.length > 0 ? [createChange("coverage", "info", sentences.join(" "), members)] : [];
}
