// iblinkinfo, also with -l. It names a cable's far end by its LID, and does not say whether that is a switch.

import { groupBy } from "../../model/collections.js";
import { excerpt, lineError } from "../text/paste.js";
import { damaged, type End, type Format, type Link, toGuid } from "./cables.js";
import { rateOf, speedNamed } from "./rates.js";

const HEADING = /^\s*(?:Switch:?\s+0x([\da-f]{16})|CA:|Router:)\s*(.*):\s*$/i;
const END = String.raw`(\d+)\s+(\d{1,3})\[[\s\d]*\]`;
const NEAR = String.raw`^\s*(?:0x([\da-f]{16})\s+(?:"(.*?)"\s+)?)?${END}`;
const FAR = String.raw`(?:0x([\da-f]{16})\s+)?${END}\s+"(.*)"\s*\((.*)\)`;
const CABLE = new RegExp(String.raw`${NEAR}\s*==\((.*)\)==>\s*(?:${FAR}|\[\s*\]\s+"")`, "i");
const RATE = /(\d+)X\s+([\d.]+)\s*Gbps(\s*\(FDR10\))?/i;
const MEANT = /\d\[[\s\d]*\]\s*==|\)==>/;
const SWITCH_WORDS = /^MF\d+;|switch|quantum|infiniscale/i;
/** No adapter has more. */
const MOST_ADAPTER_PORTS = 4;

interface Line {
  near: End;
  nearLid: number;
  far: End;
  farLid: number;
  link: Link;
  number: number;
  /** With -l there are no headings, so the kind of the near end is not said either. */
  isHeaded: boolean;
}

function linkOf(state: string, remark: string): Link {
  const [, lanes, signalled, fdr10] = RATE.exec(state) ?? [];
  const better = [...remark.matchAll(/Could be (\d+X|[\d.]+ Gbps|FDR10)/gi)].map(([, what]) => what);
  return {
    rate: rateOf(lanes, fdr10 ? "FDR10" : speedNamed(Number(signalled))),
    couldBe: better.join(" and ") || undefined,
    isInactive: !/Active/i.test(state),
  };
}

function parse(texts: string[]): Line[] {
  const lines: Line[] = [];
  const links = new Map<string, Link>();
  let heading: { guid: string | null; description: string } | undefined;
  for (let at = 0; at < texts.length; at++) {
    const match = CABLE.exec(texts[at]);
    if (!match) {
      const head = HEADING.exec(texts[at]);
      if (head) heading = { guid: head[1] ? toGuid(head[1]) : null, description: head[2].trim() };
      else if (MEANT.test(texts[at])) throw damaged(at + 1, texts[at]);
      continue;
    }
    const [, guid, description, nearLid, port, state, farGuid, farLid, farPort, farDescription, remark] = match;
    if (farLid === undefined) continue;
    // The tail of a listing may start among the lines of a node whose heading is lost.
    if (!guid && !heading?.guid) {
      if (heading) throw lineError(at + 1, "a switch's port has no heading above it");
      continue;
    }
    const link = links.get(state + remark) ?? linkOf(state, remark);
    links.set(state + remark, link);
    lines.push({
      near: {
        isSwitch: !guid,
        guid: guid ? toGuid(guid) : (heading?.guid ?? null),
        port: Number(port),
        description: description?.trim() ?? heading?.description ?? "",
      },
      nearLid: Number(nearLid),
      far: {
        isSwitch: false,
        guid: farGuid ? toGuid(farGuid) : null,
        port: Number(farPort),
        description: farDescription.trim(),
      },
      farLid: Number(farLid),
      link,
      number: at + 1,
      isHeaded: description === undefined,
    });
  }
  return lines;
}

/** Each port of an adapter has a GUID and a LID of its own, and all ports of a switch share one. */
function looksLikeSwitch(ends: End[]): boolean {
  return ends.some(
    ({ port, description }) => port !== ends[0].port || port > MOST_ADAPTER_PORTS || SWITCH_WORDS.test(description),
  );
}

function settleByGuid(lines: Line[]): void {
  const ends = lines.flatMap(({ near, far }) => [near, far]);
  for (const same of groupBy(ends, ({ guid }) => guid).values()) {
    const isSwitch = looksLikeSwitch(same);
    for (const end of same) end.isSwitch = isSwitch;
  }
}

function settleByLid(lines: Line[]): void {
  const byLid = new Map(lines.map(({ near, nearLid }) => [nearLid, near]));
  for (const [lid, own] of groupBy(lines, ({ farLid }) => farLid)) {
    if (lid === 0) continue;
    const known = byLid.get(lid);
    const isSwitch = known?.isSwitch ?? (!own[0].near.isSwitch || looksLikeSwitch(own.map(({ far }) => far)));
    for (const { far } of own) {
      far.isSwitch = isSwitch;
      far.guid = known?.guid ?? null;
      far.key = `lid ${lid}`;
    }
  }
}

/** Without a subnet manager there are no LIDs, and the far end is the one whose own line points back. */
function settleByDescription(lines: Line[]): void {
  const unsettled = lines.filter(({ farLid }) => farLid === 0);
  if (unsettled.length === 0) return;
  const keyOf = (from: End, to: End): string => [from.description, from.port, to.description, to.port].join("\n");
  const byEnds = groupBy(lines, ({ near, far }) => keyOf(near, far));
  for (const { near, far, number } of unsettled) {
    const back = byEnds.get(keyOf(far, near)) ?? [];
    if (back.length > 1)
      throw lineError(
        number,
        `${excerpt(far.description)} has no LID, and others have its description; use iblinkinfo -l or ibnetdiscover`,
      );
    far.isSwitch = back[0]?.near.isSwitch ?? (!near.isSwitch || looksLikeSwitch([far]));
    far.guid = back[0]?.near.guid ?? null;
    far.key = far.description;
  }
}

export const iblinkinfo: Format = {
  mark: /\d\[[ \d]*\] *==\([^\n]{0,100}\)==>/,
  lines: [
    { pattern: CABLE, guids: [1, 6], descriptions: [2, 9] },
    { pattern: HEADING, guids: [1], descriptions: [2] },
  ],
  read(texts, cables) {
    const lines = parse(texts);
    const headed = lines.filter(({ isHeaded }) => isHeaded);
    settleByGuid(lines.filter(({ isHeaded }) => !isHeaded));
    settleByLid(headed);
    settleByDescription(headed);
    for (const { near, far, link, number } of lines) cables.add(near, far, link, number);
  },
};
