// Windows's device nodes as facts, whether the Configuration Manager or the PowerShell script asked for them.

import { formatAddress, formatBus } from "../../model/address.js";
import type { Cite } from "../../model/citations.js";
import type { Facts, LinkFacts, Part, SlotFact } from "../../model/facts.js";
import { GIGATRANSFERS } from "../../model/link-speed.js";
import { InputError } from "../../snapshot/errors.js";
import { enforceLimit, LIMITS } from "../../snapshot/limits.js";
import { isPciInstance, PROPERTY_KEYS, type PropertyName } from "./properties.js";

export interface DeviceNode {
  /** The instance id: `PCI\VEN_10DE&DEV_2330&…`. */
  id: string;
  /** A property's value, or the members of a list; nothing if it is absent. */
  values(name: PropertyName): unknown[];
}

/** Config space's port type for each of Windows's device types. "Treated as PCI" (5, 13) hides the type. */
const PORT_TYPES = [-1, -1, 0, 1, 9, undefined, -1, -1, 4, 5, 6, 7, 8, undefined, 10];
/** Root and downstream ports. */
const PORTS_WITH_SLOTS = [4, 6];
const NO_NUMBER = 0xffffffff;

function number(node: DeviceNode | undefined, name: PropertyName): number | undefined {
  const [value] = node?.values(name) ?? [];
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < NO_NUMBER
    ? (value as number)
    : undefined;
}

function texts(node: DeviceNode, name: PropertyName): string[] {
  return node.values(name).filter((value) => typeof value === "string");
}

/** The ids that an instance id spells out. */
export function idsOfInstance(id: string): Partial<Part> {
  const field = (pattern: RegExp): number | undefined => {
    const digits = pattern.exec(id)?.[1];
    return digits ? Number.parseInt(digits, 16) : undefined;
  };
  const subsystemVendor = field(/SUBSYS_[0-9a-f]{4}([0-9a-f]{4})/i) || undefined;
  return {
    vendor: field(/VEN_([0-9a-f]{4})/i),
    device: field(/DEV_([0-9a-f]{4})/i),
    subsystemVendor,
    subsystemDevice: subsystemVendor && field(/SUBSYS_([0-9a-f]{4})/i),
    revision: field(/REV_([0-9a-f]{2})/i),
  };
}

export function addressOf(node: DeviceNode): string | undefined {
  const bus = number(node, "DEVPKEY_Device_BusNumber");
  const place = number(node, "DEVPKEY_Device_Address");
  if (bus === undefined || place === undefined) return undefined;
  // With ARI a function's number has eight bits, and Linux spells those as a device and a function.
  const slot = ((place >>> 16) << 3) + (place & 0xffff);
  return slot > 0xff
    ? undefined
    : formatAddress({ domain: bus >>> 8, bus: bus & 0xff, device: slot >> 3, function: slot & 7 });
}

function classOf(node: DeviceNode): number | undefined {
  const base = number(node, "DEVPKEY_PciDevice_BaseClass");
  const sub = number(node, "DEVPKEY_PciDevice_SubClass");
  if (base !== undefined && sub !== undefined) {
    return ((base << 16) | (sub << 8) | (number(node, "DEVPKEY_PciDevice_ProgIf") ?? 0)) & 0xffffff;
  }
  const digits = /CC_([0-9a-f]{6})/i.exec(texts(node, "DEVPKEY_Device_CompatibleIds").join())?.[1];
  return digits ? Number.parseInt(digits, 16) : undefined;
}

function linkOf(node: DeviceNode): LinkFacts | undefined {
  const upTo = (limit: number, name: PropertyName): number | undefined => {
    const value = number(node, name);
    return value && value <= limit ? value : undefined;
  };
  const link = {
    speed: upTo(GIGATRANSFERS.length, "DEVPKEY_PciDevice_CurrentLinkSpeed"),
    width: upTo(32, "DEVPKEY_PciDevice_CurrentLinkWidth"),
    maxSpeed: upTo(GIGATRANSFERS.length, "DEVPKEY_PciDevice_MaxLinkSpeed"),
    maxWidth: upTo(32, "DEVPKEY_PciDevice_MaxLinkWidth"),
  };
  return Object.values(link).some(Boolean) ? link : undefined;
}

function functionOf(node: DeviceNode): Part {
  const address = addressOf(node);
  const problem = number(node, "DEVPKEY_Device_ProblemCode");
  return {
    id: address ?? node.id,
    type: address ? "function" : "device",
    address,
    ...idsOfInstance(node.id),
    model: texts(node, "DEVPKEY_Device_DeviceDesc")[0],
    classCode: classOf(node),
    portType: PORT_TYPES[number(node, "DEVPKEY_PciDevice_DeviceType") ?? -1],
    link: linkOf(node),
    numa: number(node, "DEVPKEY_Device_Numa_Node"),
    attributes: problem ? [{ name: "Windows problem code", value: problem }] : undefined,
  };
}

/** `PCIROOT(0)#PCI(0100)#PCI(0000)`: each step is a device and function. */
function locationPath(node: DeviceNode): string | undefined {
  return texts(node, "DEVPKEY_Device_LocationPaths").find((path) => /^PCIROOT\(\w+\)(#PCI\(\w+\))+$/.test(path));
}

function assertNoCycle(parts: Map<string, Part>): void {
  for (const start of parts.values()) {
    let depth = 0;
    for (let above = parts.get(start.parent ?? ""); above; above = parts.get(above.parent ?? "")) {
      if (above === start) throw new InputError(`${start.id} is its own ancestor`);
      // A loop further up is met from one of its own members.
      if (++depth > LIMITS.nesting) break;
    }
  }
}

export function readDeviceNodes(nodes: DeviceNode[], isWhole: boolean, cite?: Cite): Facts {
  enforceLimit("functions", nodes.length, "functions");
  const byId = new Map(nodes.map((node) => [node.id.toUpperCase(), node]));
  const pci = [...byId.values()].filter(({ id }) => isPciInstance(id));
  const byPath = new Map(pci.map((node) => [locationPath(node), node]));
  const partOf = new Map(pci.map((node) => [node, functionOf(node)]));
  const parts = new Map<string, Part>();
  const slots: SlotFact[] = [];

  for (const [node, part] of partOf) {
    if (parts.has(part.id)) throw new InputError(`two devices are at ${part.id}`);
    parts.set(part.id, part);
    cite?.(part.id, ["ids"], "instance id", node.id);
    for (const [name, [, , ...topics]] of cite ? Object.entries(PROPERTY_KEYS) : []) {
      const raw = node.values(name as PropertyName).join(", ");
      if (raw) cite?.(part.id, topics, name, raw);
    }
    if (!part.address) continue;

    const [parentId] = texts(node, "DEVPKEY_Device_Parent");
    const parentPath = locationPath(node)?.replace(/#[^#]*$/, "");
    const parent = parentId ? byId.get(parentId.toUpperCase()) : parentPath ? byPath.get(parentPath) : undefined;
    if (parentId ? !isPciInstance(parentId) : parentPath?.includes("#") === false) {
      const bus = number(node, "DEVPKEY_Device_BusNumber") as number;
      const address = formatBus(bus >>> 8, bus & 0xff);
      const numa = number(parent, "DEVPKEY_Device_Numa_Node") ?? part.numa;
      parts.set(address, parts.get(address) ?? { id: address, type: "host-bridge", address, numa });
      part.parent = address;
    } else if (parent && partOf.get(parent)?.address) part.parent = partOf.get(parent)?.id;

    // Firmware gives 0 to much that is in no slot.
    const slot = number(node, "DEVPKEY_Device_UINumber");
    if (slot && PORTS_WITH_SLOTS.includes(part.portType ?? -1)) part.portSlot = slot;
    else if (slot) slots.push({ source: "windows", name: String(slot), address: part.address.slice(0, -2) });
  }
  assertNoCycle(parts);
  const unplaced = [...partOf.values()].filter(({ address }) => !address).length;
  return {
    parts: [...parts.values()],
    lists: isWhole && unplaced === 0 ? "functions" : "some",
    slots,
    notices: unplaced > 0 ? [`Windows gave no bus address for ${unplaced} of its PCI devices`] : [],
  };
}
