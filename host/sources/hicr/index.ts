import { normalizeAddress } from "../../model/address.js";
import type { Cite } from "../../model/citations.js";
import type { Cpu, DeviceKind, Facts, Indices, NumaNode, Part } from "../../model/facts.js";
import { formatList } from "../../model/ranges.js";
import { parseJson } from "../../snapshot/validate.js";
import { attribute, known, STATE } from "../library/facts.js";
import type { SourceModule } from "../module.js";
import { textModule } from "../text/module.js";
import { findJson, jsonWithin } from "../text/paste.js";
import { type ComputeResource, devicesFromHicr, type TopologyDevice } from "./json.js";
import { redactHicr } from "./redact.js";
import { DEVICE_TYPES } from "./types.js";

/** What a device type is, and which index its `Device Identifier` is. */
const ACCELERATORS: [RegExp, DeviceKind, keyof Indices][] = [
  [DEVICE_TYPES.acl, "npu", "acl"],
  [DEVICE_TYPES.dcmi, "npu", "aclPhysical"],
  [DEVICE_TYPES.cuda, "gpu", "cuda"],
  [DEVICE_TYPES.nvml, "gpu", "nvml"],
  [DEVICE_TYPES.kfd, "gpu", "rocm"],
  [/OpenCL GPU/, "gpu", "opencl"],
  [/OpenCL Accelerator/, "accelerator", "opencl"],
  [DEVICE_TYPES.opencl, "other", "opencl"],
];

const TOPICS = new Map(
  Object.entries({
    Type: "HiCR device type",
    Name: "model",
    "PCI Address": "address",
    "Device Identifier": "indices",
    "Compute Resources": "Compute resources",
    "Memory Spaces": "memory",
  }),
);

function idIn({ properties }: ComputeResource, key: string): number | undefined {
  const value = properties?.[key];
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 65_536
    ? (value as number)
    : undefined;
}

function textIn({ properties }: TopologyDevice, key: string): string | undefined {
  return typeof properties?.[key] === "string" ? properties[key] : undefined;
}

function memoryOf({ memorySpaces }: TopologyDevice): number | undefined {
  return memorySpaces.length > 0 ? memorySpaces.reduce((sum, { size }) => sum + size, 0) : undefined;
}

function readNodes(domains: TopologyDevice[], notices: string[]): { numaNodes: NumaNode[]; cpus: Cpu[] } {
  const nodes = new Map<number, NumaNode>();
  const cpus = new Map<number, Cpu>();
  for (const [position, domain] of domains.entries()) {
    const id = idIn(domain, "NUMA Domain Id") ?? position;
    if (nodes.has(id)) {
      notices.push(`NUMA domain ${id} is listed again, as in a merge of several machines; only the first is used`);
      continue;
    }
    const own: number[] = [];
    for (const unit of domain.computeResources) {
      const cpu = idIn(unit, "Logical Processor Id");
      if (cpu === undefined || cpus.has(cpu)) continue;
      cpus.set(cpu, known({ id: cpu, core: idIn(unit, "Physical Processor Id") }) as Cpu);
      own.push(cpu);
    }
    nodes.set(id, known({ id, cpus: formatList(own), memoryBytes: memoryOf(domain) }) as NumaNode);
  }
  const byId = (a: { id: number }, b: { id: number }): number => a.id - b.id;
  return { numaNodes: [...nodes.values()].sort(byId), cpus: [...cpus.values()].sort(byId) };
}

/** Several back ends may list one device. Where they give its address it becomes one part, with all their indices. */
function readParts(devices: TopologyDevice[], all: TopologyDevice[], cite?: Cite): Part[] {
  const parts = new Map<string, Part>();
  for (const [position, device] of devices.entries()) {
    const [, kind = "other", index] = ACCELERATORS.find(([type]) => type.test(device.type)) ?? [];
    const address = normalizeAddress(textIn(device, "PCI Address") ?? "");
    const unit = idIn(device, "Chip In Function");
    const id = address ? `${address}#${unit ?? 0}` : `hicr:${position}`;
    const part: Part = parts.get(id) ?? {
      id,
      type: "device",
      kind,
      ...known({ address, unit, model: textIn(device, "Name"), memoryBytes: memoryOf(device) }),
      attributes: [
        ...attribute("HiCR device type", device.type, STATE),
        ...attribute("Compute resources", device.computeResources.length, STATE),
      ],
    };
    const identifier = idIn(device, "Device Identifier");
    if (index && identifier !== undefined) part.indices = { [index]: identifier, ...part.indices };
    parts.set(id, part);
    if (!cite) continue;
    const { type, properties, computeResources, memorySpaces } = device;
    const fields = { Type: type, ...properties, "Compute Resources": computeResources, "Memory Spaces": memorySpaces };
    for (const [key, value] of Object.entries(fields))
      cite(id, [TOPICS.get(key) ?? ""], `Devices[${all.indexOf(device)}], ${key}`, JSON.stringify(value));
  }
  return [...parts.values()];
}

function read(text: string, cite?: Cite): Facts {
  const devices = devicesFromHicr(parseJson(jsonWithin(text)));
  const isDomain = ({ type }: TopologyDevice): boolean => DEVICE_TYPES.hwloc.test(type);
  const notices = ["a HiCR topology holds no PCI tree and no links, so the paths between its devices are unknown"];
  const domains = devices.filter(isDomain);
  return {
    parts: readParts(
      devices.filter((device) => !isDomain(device)),
      devices,
      cite,
    ),
    lists: "some",
    filtered: true,
    system: domains.length > 0 ? readNodes(domains, notices) : undefined,
    notices,
  };
}

function recognise(text: string): boolean {
  const isEmpty = /^\s*\{\s*"Devices"\s*:\s*(\[\s*\]|null)/.test(text);
  return isEmpty || (/"Devices"\s*:/.test(text) && /"(Compute Resources|Memory Spaces)"\s*:/.test(text));
}

export const hicr: SourceModule = textModule({
  kind: "hicr",
  title: "HiCR JSON",
  rank: "imported",
  recognise,
  find: findJson,
  read,
  redact: redactHicr,
});
