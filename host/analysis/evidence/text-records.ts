// The lines of an imported file that are about one device.
import { formatAddress, normalizeAddress } from "../../model/address.js";
import type { Part } from "../../model/facts.js";
import { readBlocks } from "../../sources/lspci/blocks.js";
import { cleanPaste } from "../../sources/text/paste.js";
import { parseXml, type XmlElement } from "../../sources/text/xml.js";
import type { TaggedRecord } from "./types.js";

const HEX_ROW = /^[0-9a-f]{2,3}:(\s+[0-9a-f]{2})+$/i;
const XML_ROOTS: Record<string, string> = { hwloc: "topology", "hwloc-xml": "topology", nccl: "system" };

function lineRecord(line: string, index: number, tag = line.trim()): TaggedRecord {
  return { tag, location: `line ${index + 1}`, raw: line.trim() };
}

function lspciRecords(text: string, { address }: Part): TaggedRecord[] {
  const block = readBlocks(text).find((one) => formatAddress(one.address) === address);
  const lines = text.split("\n").slice((block?.line ?? 1) - 1, block?.lastLine ?? 0);
  return lines.flatMap((line, at) => {
    if (!block || !line.trim() || HEX_ROW.test(line.trim())) return [];
    return lineRecord(line, block.line - 1 + at, at === 0 ? "title line" : undefined);
  });
}

function addressOf({ attributes }: XmlElement): string | undefined {
  const address = attributes.pci_busid ?? attributes.busid ?? attributes.bridge_pci?.replace(/\[(\w+)-.*/, "$1");
  return address && (normalizeAddress(address) ?? address);
}

/** The element with this address, and then those around it. */
function findElement(element: XmlElement, address: string): XmlElement[] {
  if (addressOf(element) === address) return [element];
  for (const child of element.children) {
    const found = findElement(child, address);
    if (found.length > 0) return [...found, element];
  }
  return [];
}

/** Both formats tell what is near a device by what they put it inside. */
function localityRecords(around: XmlElement[]): TaggedRecord[] {
  const keys = ["type", "numaid", "affinity", "cpuset", "nodeset"];
  const holder = around.find(({ attributes }) => attributes.numaid ?? attributes.nodeset);
  const raw = keys.flatMap((key) => (holder?.attributes[key] ? `${key}="${holder.attributes[key]}"` : [])).join(" ");
  return holder ? [{ tag: "locality", location: `line ${holder.line}, the <${holder.name}> around it`, raw }] : [];
}

function elementRecords({ name, attributes, children, line }: XmlElement): TaggedRecord[] {
  const pairs = Object.entries(attributes).map(([key, value]) => ({ key, raw: `${key}="${value}"` }));
  const location = `line ${line}, <${name}>`;
  // The device's own element holds many facts, and each element within it one.
  const own = pairs.some(({ key }) => /busid|bridge_pci/.test(key))
    ? pairs.map(({ key, raw }) => ({ tag: key, location, raw }))
    : [
        {
          tag:
            name === "info" ? `${attributes.name}`.replace(/^Address$/, "MAC") : `<${name}> ${attributes.name ?? ""}`,
          location,
          raw: pairs.map(({ raw }) => raw).join(" "),
        },
      ];
  return [...own, ...children.filter((child) => !addressOf(child)).flatMap(elementRecords)];
}

const hasIndex = ({ indices = {} }: Part): boolean => Object.values(indices).some((index) => index !== undefined);

/** hwloc keeps the links between GPUs apart from them, in matrices at the end of the file. */
function matrixRecords(around: XmlElement[]): TaggedRecord[] {
  const matrices = around
    .at(-1)
    ?.children.filter(
      ({ name, attributes }) => name.startsWith("distances2") && /^(NVLink|XGMI)/.test(attributes.name ?? ""),
    );
  return (matrices ?? []).map(({ name, attributes, children, line }) => ({
    tag: "fabric matrix",
    location: `line ${line}, <${name}>`,
    raw: [`name="${attributes.name}"`, ...children.map(({ text }) => text.trim())].join("\n"),
  }));
}

/** A paste's row of the matrix, and its line of the NIC legend. */
function rowRecords(text: string, { label }: Part): TaggedRecord[] {
  const isOwn = (line: string): boolean => line.trim().split(/[\s:]/)[0].toLowerCase() === label?.toLowerCase();
  return text
    .split("\n")
    .flatMap((line, index) => (isOwn(line) ? lineRecord(line, index, "title line, matrix row") : []));
}

export function textRecords(kind: string, text: string, part: Part): TaggedRecord[] {
  const cleaned = cleanPaste(text);
  if (kind === "lspci") return lspciRecords(cleaned, part);
  if (!XML_ROOTS[kind]) return rowRecords(cleaned, part);
  const [element, ...around] = part.address ? findElement(parseXml(cleaned, XML_ROOTS[kind]), part.address) : [];
  return element
    ? [...elementRecords(element), ...localityRecords(around), ...(hasIndex(part) ? matrixRecords(around) : [])]
    : [];
}

/** `lspci -t` gives no line a whole address, but it lists the functions in the order that they were read. */
export function treeRecords(text: string, part: Part, parts: Part[]): TaggedRecord[] {
  const lines = cleanPaste(text).split("\n");
  const branches = lines.flatMap((line, index) =>
    [...line.matchAll(/-([01][\da-f]\.[0-7])/gi)].map(([, end]) => ({ end, index })),
  );
  const functions = parts.filter(({ type }) => type === "function");
  const branch = branches.length === functions.length ? branches[functions.indexOf(part)] : undefined;
  return branch && part.address?.endsWith(branch.end)
    ? [lineRecord(lines[branch.index], branch.index, "title line")]
    : [];
}
