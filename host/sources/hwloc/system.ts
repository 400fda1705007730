// Processors, caches and memory.

import type { Attribute, Cpu, NumaNode, SystemFacts } from "../../model/facts.js";
import { formatList } from "../../model/ranges.js";
import { isVirtualModel } from "../text/names.js";
import { childrenNamed, numberAttribute, realAttribute, type XmlElement } from "../text/xml.js";
import { ancestor, type HwlocObject, infoOf, members, readDistances } from "./objects.js";

const osIndex = (object: HwlocObject | undefined): number | undefined =>
  object && numberAttribute(object.element, "os_index");

export function numaObjects(objects: HwlocObject[]): HwlocObject[] {
  const nodes = objects.filter((object) => object.type === "NUMANode" && osIndex(object) !== undefined);
  return nodes.sort((a, b) => (osIndex(a) as number) - (osIndex(b) as number));
}

/** The NUMA node of devices that hang from `object`; unknown when its CPUs span several. */
export function localNode(object: HwlocObject, nodes: HwlocObject[]): number | undefined {
  // The complete sets include what a cgroup hid, which would otherwise make any device look local.
  const ids = members(object, "complete_nodeset", "nodeset");
  if (ids.length === 1) return ids[0];
  const first = nodes.find((node) => osIndex(node) === ids[0]);
  const covered = new Set(first && members(first, "complete_cpuset", "cpuset"));
  const cpus = members(object, "complete_cpuset", "cpuset");
  return cpus.length > 0 && cpus.every((cpu) => covered.has(cpu)) ? ids[0] : undefined;
}

/** From each node to each, in order of id. */
function nodeDistances(topology: XmlElement, objects: HwlocObject[], ids: number[]): number[][] | undefined {
  const old = childrenNamed(objects[0].element, "distances")[0];
  let matrix = readDistances(topology, "NUMALatency");
  if (!matrix && old) {
    const base = realAttribute(old, "latency_base") ?? 1;
    const values = old.children.map((latency) => Math.round((realAttribute(latency, "value") ?? 0) * base));
    const indexes = objects.filter(({ type }) => type === "NUMANode").map((node) => osIndex(node) as number);
    const size = indexes.length;
    if (values.length !== size * size) return undefined;
    matrix = { indexes, rows: indexes.map((_, row) => values.slice(row * size, (row + 1) * size)) };
  }
  if (!matrix) return undefined;
  const { indexes, rows } = matrix;
  const order = ids.map((id) => indexes.indexOf(id));
  return order.includes(-1) ? undefined : order.map((from) => order.map((to) => rows[from][to]));
}

function readNodes(topology: XmlElement, objects: HwlocObject[]): NumaNode[] {
  const nodes = numaObjects(objects);
  const ids = nodes.map((node) => osIndex(node) as number);
  const distances = nodeDistances(topology, objects, ids);
  // hwloc gives memory without CPUs the CPUs near it; the kernel gives each CPU to one node.
  const taken = new Set<number>();
  return nodes.map((node, index) => {
    const own = members(node, "cpuset").filter((cpu) => !taken.has(cpu));
    for (const cpu of own) taken.add(cpu);
    const memoryBytes = numberAttribute(node.element, "local_memory");
    return { id: ids[index], cpus: formatList(own), memoryBytes, distances: distances?.[index] };
  });
}

function readCpus(objects: HwlocObject[]): Cpu[] {
  const cpus: Cpu[] = [];
  for (const object of objects) {
    const id = object.type === "PU" ? osIndex(object) : undefined;
    if (id === undefined) continue;
    const within = (type: string): number | undefined => osIndex(ancestor(object, (above) => above.type === type));
    cpus.push({ id, package: within("Package"), core: within("Core") });
  }
  return cpus.sort((a, b) => a.id - b.id);
}

/** Version 3 moved some of the machine's entries up to `<topology>`, and the processor's may be on a package. */
function machineInfo(topology: XmlElement, objects: HwlocObject[]): Map<string, string> {
  const firstPackage = objects.find(({ type }) => type === "Package");
  return new Map([...(firstPackage?.info ?? []), ...infoOf(topology), ...objects[0].info]);
}

export function readSystem(topology: XmlElement, objects: HwlocObject[]): SystemFacts {
  const info = machineInfo(topology, objects);
  const number = (name: string): number | undefined => Number.parseInt(info.get(name) ?? "", 10) || undefined;
  const model = [info.get("DMISysVendor"), info.get("DMIProductName")].filter(Boolean).join(" ");
  const numaNodes = readNodes(topology, objects);
  return {
    host: info.get("HostName") || undefined,
    model: model || info.get("PlatformModel"),
    guest: isVirtualModel(model) || undefined,
    numaNodes: numaNodes.length > 0 ? numaNodes : undefined,
    cpus: readCpus(objects),
    processor: {
      arch: info.get("Architecture"),
      vendor: info.get("CPUVendor"),
      family: number("CPUFamilyNumber"),
      model: number("CPUModelNumber"),
    },
  };
}

/** Counts and totals follow the cgroup that hwloc ran in, so they are state. */
export function readAttributes(topology: XmlElement, objects: HwlocObject[]): Attribute[] {
  const ofType = (type: string): HwlocObject[] => objects.filter((object) => object.type === type);
  const attributes: Attribute[] = [];
  const processor = machineInfo(topology, objects).get("CPUModel")?.trim();
  if (processor) attributes.push({ name: "processor", value: processor });
  for (const [name, type] of Object.entries({ packages: "Package", cores: "Core", threads: "PU" })) {
    if (ofType(type).length > 0) attributes.push({ name, value: ofType(type).length, state: true });
  }
  for (const type of ["L1Cache", "L1iCache", "L2Cache", "L3Cache", "L4Cache"]) {
    const sizes = ofType(type).map(({ element }) => numberAttribute(element, "cache_size") ?? 0);
    const value = sizes.reduce((largest, size) => Math.max(largest, size), 0);
    if (value > 0) attributes.push({ name: type.replace("Cache", " cache"), value, unit: "B" });
  }
  const memory = objects.reduce((sum, { element }) => sum + (numberAttribute(element, "local_memory") ?? 0), 0);
  if (memory > 0) attributes.push({ name: "memory", value: memory, unit: "B", state: true });
  return attributes;
}
