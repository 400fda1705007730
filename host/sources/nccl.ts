// The topology XML of NCCL and RCCL: a dump of a job's view, or the partial file that a cloud provider ships.

import { normalizeAddress } from "../model/address.js";
import type { Cite } from "../model/citations.js";
import type { FabricLink, Facts, Interface, Part, SystemFacts } from "../model/facts.js";
import { formatSpeed, parseSpeed } from "../model/link-speed.js";
import type { SourceModule } from "./module.js";
import type { Redactor } from "./redaction/redactor.js";
import { textModule } from "./text/module.js";
import { excerpt, lineError } from "./text/paste.js";
import {
  childrenNamed,
  citation,
  citeAttributes,
  numberAttribute,
  parseXml,
  rewriteXml,
  type XmlElement,
  xmlDocument,
} from "./text/xml.js";

const [BRIDGES, PCI_BRIDGE] = [0x06, 0x0604];
const NVSWITCH = 0x068000;
/** POWER's end of an NVLink. */
const CPU_BRIDGE = 0x068001;

const TOPICS = new Map(
  Object.entries({
    busid: ["address"],
    class: ["class"],
    vendor: ["ids"],
    device: ["ids"],
    link_speed: ["link limit"],
    link_width: ["link limit"],
  }),
);

interface Reading {
  /** A provider's file leaves out the `<gpu>` elements, which NCCL fills in. */
  isDump: boolean;
  parts: Map<string, Part>;
  links: FabricLink[];
  notices: Set<string>;
  cite?: Cite;
}

const hasDescendant = (element: XmlElement, name: string): boolean =>
  element.children.some((child) => child.name === name || hasDescendant(child, name));

/** Providers fill the ids of what they invent with zeros or ones. */
function readIds(element: XmlElement, vendorName: string, deviceName: string): [number?, number?] {
  const vendor = numberAttribute(element, vendorName);
  return vendor && vendor !== 0xffff ? [vendor, numberAttribute(element, deviceName)] : [];
}

/** NCCL writes the lower maximum of a link's two ends, which is neither the device's own nor the trained link. */
function linkLimit(element: XmlElement): Pick<Part, "linkLimit" | "attributes"> {
  const speed = parseSpeed(element.attributes.link_speed);
  const width = numberAttribute(element, "link_width") || undefined;
  const value = [speed && formatSpeed(speed), width && `x${width}`].filter(Boolean).join(" ");
  return value ? { linkLimit: { speed, width }, attributes: [{ name: "link limit", value }] } : {};
}

function readInterfaces(pci: XmlElement, id: string, cite?: Cite): Interface[] | undefined {
  const interfaces = new Map<string, Interface>();
  for (const net of childrenNamed(pci, "nic").flatMap((nic) => childrenNamed(nic, "net"))) {
    const { name } = net.attributes;
    cite?.(id, [name ?? ""], ...citation(net));
    // A name with "+" is several NICs that NCCL fused.
    if (!name || name.includes("+")) continue;
    const gigabits = (numberAttribute(net, "speed") ?? 0) / 1000 || undefined;
    // Sockets have port 0; RDMA ports count from 1.
    const number = numberAttribute(net, "port") ?? 0;
    const ports = [...(interfaces.get(name)?.ports ?? []), { number, gigabits }];
    interfaces.set(name, number > 0 ? { type: "rdma", name, ports } : { type: "net", name });
  }
  return interfaces.size > 0 ? [...interfaces.values()] : undefined;
}

function readLinks(gpu: XmlElement, from: string, reading: Reading): void {
  for (const element of gpu.children) {
    const kind = (["nvlink", "xgmi", "c2c"] as const).find((name) => name === element.name);
    const count = numberAttribute(element, "count");
    reading.cite?.(from, kind ? ["links"] : [], ...citation(element));
    if (!kind || count === 0) continue;
    const farClass = numberAttribute(element, "tclass");
    const to = normalizeAddress(element.attributes.target ?? "");
    if (kind === "c2c" || farClass === CPU_BRIDGE) reading.links.push({ kind, from, far: "cpu", count });
    else if (farClass === NVSWITCH) reading.links.push({ kind, from, far: "switch", to, count });
    else if (to && to !== from) reading.links.push({ kind, from, far: "device", to, count });
    else reading.notices.add("some links name no other device as their far end, so where they lead is unknown");
  }
}

function readPci(element: XmlElement, above: Part, cpu: XmlElement, reading: Reading): void {
  const { busid = "" } = element.attributes;
  const address = normalizeAddress(busid);
  if (!address) throw lineError(element.line, `busid is ${excerpt(busid)}, not a PCI address`);
  // Where a NIC's own folder is no PCI function, NCCL hangs it from the bridge above, whose class and ids are not the NIC's.
  const isStandIn =
    (numberAttribute(element, "class") ?? 0) >> 16 === BRIDGES &&
    childrenNamed(element, "nic").length > 0 &&
    childrenNamed(element, "pci").length === 0;
  const classCode = isStandIn ? undefined : numberAttribute(element, "class");
  const below = childrenNamed(element, "pci");
  const isSwitch = below.length > 0 || (classCode ?? 0) >> 8 === PCI_BRIDGE;
  if (reading.parts.has(address)) throw lineError(element.line, `${address} is listed twice`);

  const [vendor, device] = isStandIn ? [] : readIds(element, "vendor", "device");
  const [subsystemVendor, subsystemDevice] = readIds(element, "subsystem_vendor", "subsystem_device");
  const part: Part = {
    id: address,
    type: isSwitch ? "switch" : "function",
    parent: above.id,
    address,
    // A dump of a job that was given a provider's file keeps the switches which that file invented.
    declared: !reading.isDump || address.startsWith("ffff:") || undefined,
    classCode,
    vendor,
    device,
    subsystemVendor,
    subsystemDevice,
    numa: above.numa,
    cpuMask: above.cpuMask,
    interfaces: readInterfaces(element, address, reading.cite),
    ...linkLimit(element),
  };
  reading.parts.set(address, part);
  if (reading.cite) citeAttributes(element, address, TOPICS, reading.cite);
  reading.cite?.(address, ["numa", "cpus"], ...citation(cpu, ["numaid", "affinity"]));
  for (const gpu of childrenNamed(element, "gpu")) {
    const index = numberAttribute(gpu, "dev");
    if (classCode === undefined) part.kind = "gpu";
    if (index !== undefined && index >= 0) part.indices = "gcn" in gpu.attributes ? { rocm: index } : { nvml: index };
    reading.cite?.(address, ["indices"], ...citation(gpu));
    readLinks(gpu, address, reading);
  }
  if (classCode === undefined && part.interfaces) part.kind = "nic";
  for (const child of below) readPci(child, part, cpu, reading);
}

function readProcessor(cpu: XmlElement): SystemFacts["processor"] {
  const family = numberAttribute(cpu, "familyid");
  return {
    arch: cpu.attributes.arch,
    vendor: cpu.attributes.vendor,
    // NCCL shifts the extended family up by four bits, where everyone else adds it.
    family: family && (family & 0xf) + (family >> 4),
    model: numberAttribute(cpu, "modelid"),
  };
}

function readNccl(text: string, cite?: Cite): Facts {
  const system = parseXml(text, "system");
  const all = childrenNamed(system, "cpu");
  if (all.length === 0) throw lineError(system.line, "<system> holds no <cpu>, so it is not an NCCL topology");
  const reading: Reading = {
    isDump: hasDescendant(system, "gpu"),
    parts: new Map(),
    links: [],
    notices: new Set(),
    cite,
  };

  // With NVLink across nodes, one dump covers every node of the clique.
  const hosts = [...new Set(all.map((cpu) => cpu.attributes.host_hash).filter(Boolean))];
  const cpus = all.filter(({ attributes: { host_hash } }) => !host_hash || host_hash === hosts[0]);
  if (hosts.length > 1) reading.notices.add(`the file covers ${hosts.length} hosts; only the first is read`);

  for (const [index, cpu] of cpus.entries()) {
    const node = numberAttribute(cpu, "numaid") ?? -1;
    const id = node < 0 ? `cpu${index}` : `numa${node}`;
    const { affinity = "" } = cpu.attributes;
    if (!/^[0-9a-f,]*$/i.test(affinity)) throw lineError(cpu.line, `affinity is ${excerpt(affinity)}, not a CPU mask`);
    const locality = node < 0 ? {} : { numa: node, cpuMask: affinity.toLowerCase() || undefined };
    const root: Part = { id, type: "numa-root", declared: !reading.isDump || undefined, ...locality };
    reading.parts.set(id, root);
    for (const pci of childrenNamed(cpu, "pci")) readPci(pci, root, cpu, reading);
    if (childrenNamed(cpu, "nic").length > 0) reading.notices.add("interfaces with no PCI address are left out");
  }
  return {
    parts: [...reading.parts.values()],
    lists: "some",
    links: reading.links,
    system: { processor: readProcessor(cpus[0]) },
    notices: [...reading.notices],
  };
}

/** The attributes that NCCL writes and that hold no free text. */
const PLAIN =
  /^(version|numaid|affinity|arch|vendor|familyid|modelid|busid|class|(subsystem_)?(vendor|device)|link_(speed|width)|dev|sm|gcn|rank|gdr|speed|port|count|target|tclass|bw)$/;

function redactNccl(text: string, redactor: Redactor): string {
  const edit = ([name, value = ""]: [string, string?]): string[][] => {
    if (name === "host_hash" || name === "guid") return [[name, redactor.serial(value)]];
    return name === "name" ? [[name, redactor.prose(value)]] : PLAIN.test(name) ? [[name, redactor.shapes(value)]] : [];
  };
  return rewriteXml(parseXml(text, "system"), ({ attributes }) => ({
    attributes: Object.fromEntries(Object.entries(attributes).flatMap(edit)),
  }));
}

export const nccl: SourceModule = textModule({
  kind: "nccl",
  title: "NCCL and RCCL topology XML",
  rank: "declared",
  ...xmlDocument("system"),
  read: readNccl,
  redact: redactNccl,
});
