// What differs between two machines without bearing on how they are wired: names, attributes and coverage.
import { Flag } from "../../../assembly/layout.js";
import { ChangeType, Match } from "../../../assembly/layout-details.js";
import type { Change } from "../../snapshot/generated/diff.js";
import type { Attribute, Indices } from "../facts.js";
import type { Machine } from "../machine.js";
import type { MachineNode } from "../node.js";
import { brief, capitalized, listOf, mention, plural } from "../words.js";
import type { Comparison, Matched } from "./compare.js";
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
  const example = readdressed.find(({ old }) => old.has(Flag.Important)) ?? readdressed[0];
  const parts = [
    example &&
      `other bus numbers for ${plural(readdressed.length, "function")} (${example.old.address} is now ${example.now.address})`,
    reindexed.length > 0 &&
      `other indices for ${plural(reindexed.length, "device")} (${otherIndices(reindexed[0])[0]})`,
  ];
  const message = `${capitalized(parts.filter(Boolean).join(", and "))}; each is where it was`;
  return [createChange("renumbered", "info", message, members, example ?? members[0])];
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

/** The same change on several devices is one change. A replaced part's attributes are expected to differ. */
export function attributeChanges({ before, after, matched, changes }: Comparison): Change[] {
  const replaced = new Set(
    changes.flatMap(({ type, members }) => (type === ChangeType.Replaced ? members.map(({ old }) => old) : [])),
  );
  const byText = new Map<string, Matched[]>();
  for (const pair of matched) {
    if (!pair.old.has(Flag.Important) || pair.match === Match.Guessed || replaced.has(pair.old)) continue;
    for (const text of changedAttributes(attributesOf(pair.old), attributesOf(pair.now))) {
      if (!byText.has(text)) byText.set(text, []);
      byText.get(text)?.push(pair);
    }
  }
  return [
    ...[...byText].map(([text, members]) => {
      const subject = members.length === 1 ? mention(members[0].old) : listOf(members.map(({ old }) => brief(old)));
      return createChange("attribute", "warning", `${capitalized(subject)}: ${text}`, members, members[0]);
    }),
    ...changedAttributes(before.attributes, after.attributes).map((text) =>
      createChange("attribute", "info", `The ${text}`, []),
    ),
  ];
}

/** What one side's evidence has that the other's lacks. */
function surplus(comparison: Comparison, side: "old" | "now"): string[] {
  const [machine, other] =
    side === "old" ? [comparison.before, comparison.after] : [comparison.after, comparison.before];
  const kindsOf = ({ readings }: Machine): string[] => readings.map(({ kind }) => kind);
  const kinds = [...new Set(kindsOf(machine))].filter((kind) => !kindsOf(other).includes(kind));
  const isWhole = ({ snapshot }: Machine, kind: string): boolean =>
    snapshot.sources.some((source) => source.kind === kind && source.status === "ok");
  const registers = comparison.matched.filter(
    (pair) => pair[side].has(Flag.ConfigRead) && !pair[side === "old" ? "now" : "old"].has(Flag.ConfigRead | Flag.Lost),
  );
  const whole = kindsOf(other).filter((kind) => isWhole(machine, kind) && !isWhole(other, kind));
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
  const sentences = [
    lost.length > 0 && `Less coverage: only the old has ${lost.join("; ")}.`,
    gained.length > 0 && `More coverage: only the new has ${gained.join("; ")}.`,
    comparison.matched.some(({ match }) => match === Match.Guessed) &&
      "Devices known only by an index are not compared, since their count changed.",
  ].filter(Boolean);
  const members = comparison.changes.flatMap(({ type, members }) =>
    type === ChangeType.OnlyOld || type === ChangeType.OnlyNew ? members : [],
  );
  return sentences.length > 0 ? [createChange("coverage", "info", sentences.join(" "), members)] : [];
}
