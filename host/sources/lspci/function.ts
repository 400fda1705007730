// What one block says about its function. Bytes, where there are any, go to the core to be decoded.
import type { Address } from "../../model/address.js";

import { formatAddress } from "../../model/address.js";
import type { Cite } from "../../model/citations.js";
import type { LinkFacts, Part } from "../../model/facts.js";
import { parseSpeed } from "../../model/link-speed.js";
import { classFromName, identify, isLookAlike } from "../text/names.js";
import type { Block } from "./blocks.js";
import { HEX_ROW } from "./blocks.js";

/** By config space's code. */
const PORT_TYPES = [
  "Endpoint",
  "Legacy Endpoint",
  "",
  "",
  "Root Port",
  "Upstream Port",
  "Downstream Port",
  "PCI-Express to PCI/PCI-X Bridge",
  "PCI/PCI-X to PCI-Express Bridge",
  "Root Complex Integrated Endpoint",
  "Root Complex Event Collector",
];
/** By bit of the control register. */
const ACS_FLAGS = ["SrcValid", "TransBlk", "ReqRedir", "CmpltRedir", "UpstreamFwd", "EgressCtrl", "DirectTrans"];
export const UPSTREAM_PORT = 5;
export const DOWNSTREAM_PORT = 6;
/** The decoded lines that are read, by the topic that each is cited for. */
const DETAILS = {
  linkLimit: /^LnkCap:.{0,80}?Speed ([^,]{0,40}), Width x(\d+)/im,
  link: /^LnkSta:.{0,80}?Speed ([^,]{0,40}), Width x(\d+)/im,
  role: /^Capabilities: \[\w+\] Express (?:\(v\d+\) )?([^,(\n]+)/im,
  acs: /^ACSCtl:.*DirectTrans[+-]/im,
  slot: /^Slot #(\d+),|^Physical Slot: (.+)/im,
  driver: /^Kernel driver in use: (\S+)/im,
  serials: /Device Serial Number ((?:[0-9a-f]{2}-){7}[0-9a-f]{2})/i,
  numa: /\bNUMA node:? (\d+)/i,
  iommu: /\bIOMMU group:? (\d+)/i,
};
const HEADER = { type: 0x0e, secondaryBus: 0x19, subordinateBus: 0x1a };

export interface Listed {
  block: Block & { address: Address };
  part: Part;
  /** Class and subclass. */
  classId?: number;
  /** The buses below a bridge. */
  buses?: { secondary: number; subordinate: number };
  /** Something must be below this bridge: its link is up, or it is the top of a switch. */
  occupied: boolean;
  slot?: string;
}

function number(text: string | undefined, radix: number): number | undefined {
  return text === undefined ? undefined : Number.parseInt(text, radix);
}

function readTitle(title: string): Partial<Part> {
  const colon = title.indexOf(":");
  const className = title.slice(0, colon);
  const rest = title.slice(colon + 1);
  const description = rest.split(/ \((?:rev|prog-if) /i)[0].trim();
  const classDigits = /(?:^|^Class |\[)([0-9a-f]{4})\]?$/i.exec(className)?.[1];
  const classId = number(classDigits, 16) ?? classFromName(className);
  const revision = number(/\(rev ([0-9a-f]{2})\)/i.exec(rest)?.[1], 16);
  const programming = number(/\(prog-if ([0-9a-f]{2})/i.exec(rest)?.[1], 16) ?? 0;
  return {
    ...identify(description),
    classCode: classId === undefined ? undefined : (classId << 8) | programming,
    kind: classId === undefined || isLookAlike(description) ? "other" : undefined,
    // A function that has fallen off the bus reads as all ones.
    ...(revision === 0xff ? { lost: true } : { revision }),
  };
}

function readLink(details: string): LinkFacts | undefined {
  const read = (register: RegExp): [number?, number?] => {
    const [, speed, width] = register.exec(details) ?? [];
    return [parseSpeed(speed), number(width, 10)];
  };
  const [[maxSpeed, maxWidth], [speed, width]] = [DETAILS.linkLimit, DETAILS.link].map(read);
  return maxWidth === undefined && width === undefined ? undefined : { speed, width, maxSpeed, maxWidth };
}

/** That a capability is absent can be said only of a whole block, read as root and not thinned by grep. */
function readCapabilities({ details, closed }: Block): Partial<Part> {
  const isWhole = closed && /^(Control|Flags): /im.test(details) && !/<(access denied|chain \w+)>/i.test(details);
  const express = DETAILS.role.exec(details)?.[1].trim().toLowerCase();
  const portType = PORT_TYPES.findIndex((name) => name.toLowerCase() === express);
  const acs = DETAILS.acs.exec(details)?.[0].toLowerCase();
  const lacksAcs = isWhole && /^Capabilities: \[100\b/im.test(details) && !/Access Control Services/i.test(details);
  const acsBits = ACS_FLAGS.map((flag, bit) => (acs?.includes(`${flag.toLowerCase()}+`) ? 1 << bit : 0));
  return {
    portType: portType >= 0 || (isWhole && !express) ? portType : undefined,
    portSlot: number(/^Slot #(\d+),/im.exec(details)?.[1], 10),
    acsControl: acs ? acsBits.reduce((bits, bit) => bits | bit) : lacksAcs ? -1 : undefined,
    link: readLink(details),
    driver: DETAILS.driver.exec(details)?.[1] ?? (isWhole ? null : undefined),
  };
}

function readDetails(details: string): Partial<Part> {
  const field = (pattern: RegExp): string | undefined => pattern.exec(details)?.[1];
  const subsystem = identify(field(/^(?:Capabilities: \[\w+\] )?Subsystem: (.*)/im) ?? "");
  const serial = field(DETAILS.serials)?.replaceAll("-", "");
  const hasSubsystem = subsystem.vendor && subsystem.device !== undefined;
  return {
    ...(hasSubsystem ? { subsystemVendor: subsystem.vendor, subsystemDevice: subsystem.device } : {}),
    numa: number(field(DETAILS.numa), 10),
    iommuGroup: number(field(DETAILS.iommu), 10),
    serials: serial && /[1-9a-e]/i.test(serial) ? { pcie: serial.toLowerCase() } : undefined,
    twinKey: field(/^\[V3\] Vendor specific: (\S+)/im),
    ...(/Unknown header type 7f/i.test(details) && { lost: true }),
  };
}

function readBuses({ details, bytes }: Block): Listed["buses"] {
  const byte = (offset: number): number => Number.parseInt(bytes.slice(offset * 2, offset * 2 + 2), 16);
  const printed = /^Bus: primary=\w+, secondary=([0-9a-f]{2}), subordinate=([0-9a-f]{2})/im.exec(details);
  if (printed) return { secondary: Number.parseInt(printed[1], 16), subordinate: Number.parseInt(printed[2], 16) };
  // Header types 1 and 2 are PCI and CardBus bridges.
  if (![1, 2].includes(byte(HEADER.type) & 0x7f)) return undefined;
  return { secondary: byte(HEADER.secondaryBus), subordinate: byte(HEADER.subordinateBus) };
}

/** Registers that grep took from a function which nothing names. */
export function readFragment(block: Block): Part {
  const { link, acsControl } = readCapabilities({ ...block, closed: false });
  return { id: `line ${block.line}`, type: "function", label: `LINE${block.line}`, link, acsControl };
}

export function readFunction(block: Listed["block"]): Listed {
  const { details, bytes } = block;
  const address = formatAddress(block.address);
  const part: Part = {
    id: address,
    type: "function",
    address,
    ...(block.title !== undefined && readTitle(block.title)),
    ...readCapabilities(block),
    ...readDetails(details),
  };
  const classId = part.classCode === undefined ? undefined : part.classCode >> 8;
  if (bytes !== "") {
    part.config = [{ offset: 0, bytes }];
    // The bytes know these better than the names do.
    if (!bytes.startsWith("ffff")) Object.assign(part, { classCode: undefined, kind: undefined });
  }
  return {
    block,
    part,
    classId,
    buses: readBuses(block),
    occupied: part.portType === UPSTREAM_PORT || /\bDLActive\+/i.test(details),
    slot: /^Physical Slot: (.+)/im.exec(details)?.[1],
  };
}

export function citeBlock(block: Block, id: string, lines: string[], cite: Cite): void {
  if (block.title) cite(id, ["address", "model", "ids", "class"], block.line, lines[block.line - 1]);
  for (let line = block.line + (block.title ? 1 : 0); line <= block.lastLine; line++) {
    const text = lines[line - 1].trim();
    const topics = Object.entries(DETAILS).flatMap(([topic, pattern]) => (pattern.test(text) ? topic : []));
    if (/\w/.test(text) && !HEX_ROW.test(text)) cite(id, topics, line, text);
  }
}
