import type { Citation, Cite, Topic } from "../../model/citations.js";
import { enforceLimit, LIMITS } from "../../snapshot/limits.js";
import libraries from "../libraries.cjs";
import { excerpt, lineError, linesBefore } from "./paste.js";
import type { Span } from "./spans.js";
import { spanBetween } from "./spans.js";

export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
  line: number;
}

/** The document in a paste, without the prompt lines around it. Entities that it declares are refused. */
export function parseXml(text: string, rootName: string): XmlElement {
  enforceLimit("xmlElements", text.split(/<[^/]/, LIMITS.xmlElements + 1).length, "XML elements");
  // Both hwloc and NCCL give each function an attribute that ends like this.
  enforceLimit("functions", text.split("busid=", LIMITS.functions + 2).length - 1, "functions");
  // Pasting can leave the declaration below a blank line or a comment, where XML forbids it.
  const start = Math.max(text.search(/^[ \t]*</m), 0);
  const body = text.slice(start).replace(/<\?xml\s[^<>]{0,200}>/, (found) => found.replace(/[^\n]/g, ""));
  const skipped = linesBefore(text, start);
  const parser = new (libraries.xml().SaxesParser)();
  const document: XmlElement = { name: "", attributes: {}, children: [], text: "", line: 0 };
  const open = [document];
  let finishing = false;

  parser.on("opentag", ({ name, attributes }) => {
    const line = parser.line + skipped;
    if (open.length === 1 && document.children.length > 0) {
      throw lineError(line, "a second XML document begins; save each in a file of its own");
    }
    enforceLimit("nesting", open.length, "levels of XML elements");
    const element: XmlElement = { name, attributes, children: [], text: "", line };
    open[open.length - 1].children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", (piece) => {
    open[open.length - 1].text += piece;
  });
  parser.on("error", ({ message }) => {
    const afterRoot = open.length === 1 && document.children.length > 0;
    // NCCL's own parser allows "--" in a comment, so files that people edit have it.
    if ((afterRoot && message.includes("outside of root")) || message.includes("malformed comment")) return;
    const inside = open[open.length - 1];
    const cause = finishing
      ? `the XML is cut off${inside.name && ` inside the <${inside.name}> of line ${inside.line}`}`
      : `damaged XML: ${message.replace(/^\d+:\d+: |\.$/g, "").replace("undefined entity", "an entity, and those are never expanded")}`;
    throw lineError(parser.line + skipped, cause);
  });
  parser.write(body.trimEnd());
  finishing = true;
  parser.close();

  const [root] = document.children;
  if (root.name !== rootName) throw lineError(root.line, `expected <${rootName}>, found ${excerpt(root.name)}`);
  return root;
}

export function childrenNamed(element: XmlElement, name: string): XmlElement[] {
  return element.children.filter((child) => child.name === name);
}

/** An element with these of its attributes, or with all. */
export function citation({ name, attributes, line }: XmlElement, keys = Object.keys(attributes)): Citation {
  return [
    `line ${line}, <${name}>`,
    keys.flatMap((key) => (key in attributes ? `${key}="${attributes[key]}"` : [])).join(" "),
  ];
}

/** A device's own element holds many facts, so each attribute is cited apart. */
export function citeAttributes(element: XmlElement, id: string, topics: Map<string, Topic[]>, cite: Cite): void {
  for (const key in element.attributes) cite(id, topics.get(key) ?? [], ...citation(element, [key]));
}

/** A decimal or `0x` attribute; unknown when it is absent or empty. */
export function realAttribute(element: XmlElement, name: string): number | undefined {
  const text = element.attributes[name]?.trim();
  if (!text) return undefined;
  if (!Number.isFinite(Number(text))) throw lineError(element.line, `${name} is ${excerpt(text)}, not a number`);
  return Number(text);
}

/** The same, for a count, an id or a size. */
export function numberAttribute(element: XmlElement, name: string): number | undefined {
  const value = realAttribute(element, name);
  if (value === undefined || Number.isInteger(value)) return value;
  throw lineError(element.line, `${name} is ${value}, not a whole number`);
}

/** The document again, with only what `edit` returns of each element, and without comments. */
export function rewriteXml(
  element: XmlElement,
  edit: (element: XmlElement) => { attributes: XmlElement["attributes"]; text?: string } | undefined,
  indent = "",
): string {
  const edited = edit(element);
  if (!edited) return "";
  const escaped = (text: string): string => text.replace(/[<>&"`]/g, (character) => `&#${character.charCodeAt(0)};`);
  const attributes = Object.entries(edited.attributes).map(([name, value]) => ` ${name}="${escaped(value ?? "")}"`);
  const children = element.children.map((child) => rewriteXml(child, edit, `${indent} `)).join("");
  const content = escaped(edited.text ?? "") + (children && `\n${children}${indent}`);
  return `${indent}<${element.name}${attributes.join("")}${content ? `>${content}</${element.name}>` : "/>"}\n`;
}

/** For a format's `recognise` and `find`: the document with this root, and its declarations. */
export function xmlDocument(root: string): { recognise(text: string): boolean; find(lines: string[]): Span[] } {
  const start = new RegExp(`^[ \\t]*(?:<[?!][^<>]{0,400}>[ \\t]*){0,3}<(?:!DOCTYPE )?${root}(?:[\\s>]|$)`, "m");
  const recognise = (text: string): boolean => start.test(text);
  const find = (lines: string[]): Span[] =>
    spanBetween(lines, recognise, (line) => line.includes(`</${root}>`)).map(([first, last]) => [
      /^\s*<\?xml/.test(lines[first - 1] ?? "") ? first - 1 : first,
      last,
    ]);
  return { recognise, find };
}
