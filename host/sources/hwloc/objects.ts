// hwloc's XML as a tree of objects, the same for versions 1, 2 and 3.
import { excerpt, lineError } from "../text/paste.js";
import { childrenNamed, type XmlElement } from "../text/xml.js";

export interface HwlocObject {
  /** As version 2 names it: `Package` for `Socket`, `L2Cache` for a `Cache` of depth 2. */
  type: string;
  element: XmlElement;
  parent?: HwlocObject;
  info: Map<string, string>;
}

export function infoOf(element: XmlElement): Map<string, string> {
  return new Map(
    childrenNamed(element, "info").map(({ attributes }) => [attributes.name ?? "", attributes.value ?? ""]),
  );
}

function typeOf({ attributes: { type = "", depth, cache_type } }: XmlElement): string {
  if (type === "Cache") return `L${depth}${cache_type === "2" ? "i" : ""}Cache`;
  return type === "Socket" ? "Package" : type;
}

/** Every object, each after its parent. */
export function listObjects(topology: XmlElement): HwlocObject[] {
  const objects: HwlocObject[] = [];
  const visit = (above: XmlElement, parent?: HwlocObject): void => {
    for (const element of childrenNamed(above, "object")) {
      const object = { type: typeOf(element), element, parent, info: infoOf(element) };
      objects.push(object);
      visit(element, object);
    }
  };
  visit(topology);
  return objects;
}

export function ancestor(object: HwlocObject, wanted: (above: HwlocObject) => boolean): HwlocObject | undefined {
  let above = object.parent;
  while (above && !wanted(above)) above = above.parent;
  return above;
}

/** The members of the first of these sets that the object has, in rising order. */
export function members({ element }: HwlocObject, ...names: string[]): number[] {
  const text = names.map((name) => element.attributes[name]).find(Boolean) ?? "";
  // An endless set ("0xf...f") says nothing about which CPUs or nodes exist.
  if (text.includes("...")) return [];
  const found: number[] = [];
  const words = text.split(",", 2048).reverse();
  for (const [index, word] of words.entries()) {
    if (!/^\s*(0x)?[0-9a-f]{0,8}$/i.test(word))
      throw lineError(element.line, `${excerpt(text)} is not a CPU or node set`);
    const bits = Number.parseInt(word, 16) || 0;
    for (let bit = 0; bits !== 0 && bit < 32; bit++) if ((bits >>> bit) & 1) found.push(index * 32 + bit);
  }
  return found;
}

export interface Distances {
  /** `gp_index` of each row, or `os_index` for NUMA nodes. */
  indexes: number[];
  rows: number[][];
  line?: number;
}

export function readDistances(topology: XmlElement, name: string): Distances | undefined {
  // Before 2.1 a matrix had no name, and the only one was that of the NUMA nodes.
  const nameOf = ({ attributes }: XmlElement): string | false =>
    attributes.name ?? (attributes.type === "NUMANode" && "NUMALatency");
  const element = topology.children.find((child) => child.name.startsWith("distances2") && nameOf(child) === name);
  if (!element) return undefined;
  const numbers = (tag: string): number[] =>
    childrenNamed(element, tag)
      .flatMap(({ text }) => text.match(/\S+/g) ?? [])
      .map((word) => Number(word.slice(word.indexOf(":") + 1)));
  const indexes = numbers("indexes");
  const values = numbers("u64values");
  const size = indexes.length;
  if (values.length !== size * size || [...indexes, ...values].some(Number.isNaN)) {
    throw lineError(element.line, `the ${name} matrix is damaged: it has ${values.length} values for ${size} objects`);
  }
  return { line: element.line, indexes, rows: indexes.map((_, row) => values.slice(row * size, (row + 1) * size)) };
}
