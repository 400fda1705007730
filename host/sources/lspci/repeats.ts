// One function in several listings is one function.
import { differ, groupBy, withoutUnknowns } from "../../model/collections.js";
import { lineError } from "../text/paste.js";
import type { Listed } from "./function.js";

function combine(first: Listed, second: Listed, notices: string[]): Listed {
  const [a, b] = [first.part, second.part];
  const where = `${a.id} is also on line ${first.block.line}`;
  if (differ(a.vendor, b.vendor) || differ(a.device, b.device) || differ(first.classId, second.classId)) {
    throw lineError(second.block.line, `${where}, as another device; save each machine or boot in a file of its own`);
  }
  const fuller = (a.config?.[0].bytes.length ?? 0) < (b.config?.[0].bytes.length ?? 0) ? b : a;
  const part = {
    ...b,
    ...withoutUnknowns(a),
    driver: a.driver ?? b.driver ?? (a.driver === null ? null : b.driver),
    config: fuller.config,
  };
  if (a.link && b.link) part.link = { ...b.link, ...withoutUnknowns(a.link) };
  // An idle link's speed moves by itself.
  if (differ(a.link?.speed, b.link?.speed)) part.link = { ...part.link, speed: undefined };
  if (differ(a.link?.width, b.link?.width) || differ(a.acsControl, b.acsControl)) {
    notices.push(`line ${second.block.line}: ${where}, with another link or ACS setting, so that is unknown`);
    if (differ(a.acsControl, b.acsControl)) part.acsControl = undefined;
    if (differ(a.link?.width, b.link?.width)) part.link = { ...part.link, width: undefined };
  }
  return { ...second, ...withoutUnknowns(first), part, occupied: first.occupied || second.occupied };
}

export function withoutRepeats(listed: Listed[], notices: string[]): Listed[] {
  return [...groupBy(listed, ({ part }) => part.id).values()].map((all) =>
    all.reduce((first, second) => combine(first, second, notices)),
  );
}
