// lspci's list of functions: plain, decoded (-v to -vvv), in hexadecimal (-x to -xxxx), or both.

import type { Cite } from "../../model/citations.js";
import type { Facts, SlotFact } from "../../model/facts.js";
import type { SourceModule } from "../module.js";
import { textModule } from "../text/module.js";
import { lineError } from "../text/paste.js";
import { findBlocks, hasBlocks, readBlocks } from "./blocks.js";
import { type BusTree, linkBuses } from "./buses.js";
import { wasFiltered } from "./filter.js";
import { citeBlock, type Listed, readFunction } from "./function.js";
import { redactListing } from "./redact.js";

/** The lines that end a block, if its function has a driver. */
const LAST_DETAIL = /^Kernel (driver in use|modules): \S/im;

/** Editors and shells drop the last blank line. A block with all the lines of the one before it is whole anyway. */
function endsLikeOthers(listed: Listed[]): boolean {
  const [previous, last] = listed.slice(-2).map(({ block }) => block.details.trim().replace(/[: ].*/g, ""));
  return last !== "" && last === previous;
}

/** lspci goes by address, so a cut loses the buses after the last one shown. Returns whether there may be one. */
function checkEnd(listed: Listed[], { looksWhole, empty }: BusTree): boolean {
  const { block, part } = listed[listed.length - 1];
  const isDecoded = listed.some((entry) => /^(Control|Flags|Bus): /im.test(entry.block.details));
  const hadBytes = listed.length > 1 && listed.slice(0, -1).every((entry) => entry.block.bytes !== "");
  const lacksCapabilities = /^Status: Cap\+/im.test(block.details) && !/^Capabilities: /im.test(block.details);
  if (!block.closed && block.bytes === "" && (hadBytes || lacksCapabilities || (isDecoded && !block.details))) {
    throw lineError(block.lastLine, `the output is cut off inside ${part.id}`);
  }

  const later = empty.filter(
    (entry) => entry.block.address.domain === block.address.domain && (entry.buses?.secondary ?? 0) > block.address.bus,
  );
  const occupied = later.find((entry) => entry.occupied);
  if (looksWhole && occupied) {
    const cause = `${occupied.part.id} (line ${occupied.block.line}) has a device below it that is not listed`;
    throw lineError(block.lastLine, `the output is cut off: ${cause}`);
  }
  const endsWell =
    block.closed || !isDecoded || block.bytes !== "" || LAST_DETAIL.test(block.details) || endsLikeOthers(listed);
  // Without capabilities, an empty bridge may be a free slot or a sign of the cut.
  const unexplained = later.filter((entry) => entry.part.portType === undefined);
  return !endsWell || unexplained.some(({ buses }) => !block.closed || buses?.subordinate !== buses?.secondary);
}

function readListing(text: string, cite?: Cite): Facts {
  const listed = readBlocks(text).map(readFunction);
  const lines = cite ? text.split("\n") : [];
  if (cite) for (const entry of listed) citeBlock(entry, lines, cite);
  const tree = linkBuses(listed, wasFiltered(text));
  const mayBeCut = checkEnd(listed, tree);
  const hasBuses = listed.some(({ buses }) => buses);
  const isWhole = tree.looksWhole && !mayBeCut && !(hasBuses && tree.hasGaps);

  // A dump that was decoded on another machine names no driver at all.
  if (!listed.some(({ part }) => part.driver)) for (const { part } of listed) part.driver = undefined;

  const notices = [];
  if (tree.hasGaps && !hasBuses) {
    notices.push("this lspci output does not say which bridge a device is under; `lspci -vvv` or `lspci -tv` does");
  } else if (!isWhole) notices.push("this lspci output may be filtered or cut off, so devices may be absent from it");
  if (listed.some(({ block }) => /<access denied>/i.test(block.details))) {
    notices.push("lspci ran without root, so port types, links and ACS are unknown");
  }
  const slots = listed.flatMap(({ slot, part }): SlotFact[] =>
    slot ? [{ source: "lspci", name: slot, address: part.id.slice(0, -2) }] : [],
  );
  return {
    parts: [...tree.hostBridges, ...listed.map(({ part }) => part)],
    lists: isWhole ? "functions" : "some",
    slots,
    notices,
  };
}

export const lspci: SourceModule = textModule({
  kind: "lspci",
  title: "lspci (plain, -vvv, -xxx)",
  rank: "imported",
  traits: { probes: true },
  recognise: hasBlocks,
  find: findBlocks,
  read: readListing,
  redact: redactListing,
});
