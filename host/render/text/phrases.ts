// Wording that several reports share.
import { formatBandwidth, formatLink } from "../../core/words.js";
import type { LinkSummary } from "../../snapshot/generated/common.js";
import { type Colour, paint, paragraph, type Terminal } from "./terminal.js";

const MEANINGS: [word: string, meaning: string, colour?: Colour][] = [
  ["X", "the device itself", "dim"],
  ["NV#", "# bonded NVLinks", "green"],
  ["NVLink", "NVLink, with the number of links not known", "green"],
  ["C2C", "a chip-to-chip link", "green"],
  ["XGMI", "AMD Infinity Fabric", "green"],
  ["SIO", "two dies of one chip", "green"],
  ["HCCS", "a direct HCCS link", "green"],
  ["HCCS_SW", "HCCS through a switch", "green"],
  ["UB", "Unified Bus", "green"],
  ["PIX", "at most one PCIe switch, and no host bridge", "cyan"],
  ["PXB", "several PCIe switches, and no host bridge", "cyan"],
  ["PHB", "through one host bridge"],
  ["NODE", "between host bridges of one NUMA node"],
  ["SYS", "between NUMA nodes", "yellow"],
  ["SOC", "between host bridges: NODE or SYS", "yellow"],
  ["?", "not known from this evidence", "dim"],
];
const COLOURS = new Map(MEANINGS.map(([word, , colour]) => [word, colour]));

const generic = (word: string | null): string => word?.replace(/^NV\d+$/, "NV#") ?? "?";

/** What a word of the link matrix means. Null is an unknown cell. */
export function wordMeaning(word: string | null): string | undefined {
  return MEANINGS.find(([known]) => known === generic(word))?.[1].replace("#", word?.slice(2) ?? "");
}

export function wordColour(word: string): Colour | undefined {
  return COLOURS.get(generic(word.split("+")[0]));
}

/** A legend for those of the words that it knows. Null is an unknown cell. */
export function explainWords(terminal: Terminal, words: Iterable<string | null>): string[] {
  const used = new Set([...words].flatMap((word) => generic(word).split("+")));
  const lines = MEANINGS.filter(([word]) => used.has(word)).flatMap(([word, meaning, colour]) =>
    paragraph(terminal, meaning, `  ${paint(terminal, colour, word.padEnd(8))}`, 10),
  );
  return lines.length > 0 ? [paint(terminal, "bold", "Legend"), ...lines] : [];
}

/** As `path` takes them: `cuda:0`. */
export function indexNames(indices: Record<string, number | undefined>): string[] {
  return Object.entries(indices).map(([library, index]) => `${library}:${index}`);
}

/** "16 GT/s x8 (of 32 GT/s x16)". */
export function linkText(link: LinkSummary | null): string {
  if (!link) return "";
  if (link.internal) return "internal link";
  const [now, capable] = [
    formatLink(link.generation, link.width),
    formatLink(link.capableGeneration, link.capableWidth),
  ];
  if (!now) return link.bandwidth ? formatBandwidth(link.bandwidth) : capable && `up to ${capable}`;
  const isBelow = (value: number | null, most: number | null): boolean => (value ?? Infinity) < (most ?? 0);
  const falls = isBelow(link.generation, link.capableGeneration) || isBelow(link.width, link.capableWidth);
  return falls ? `${now} (of ${capable})` : now;
}

export function formatBytes(bytes: number): string {
  const [size, unit] = bytes < 2 ** 30 ? [2 ** 20, "MiB"] : [2 ** 30, "GiB"];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

export const SEVERITY_COLOURS = { error: "red", warning: "yellow", info: "dim" } as const;
