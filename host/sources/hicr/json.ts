// HiCR's model of a topology, and its JSON.
import { InputError } from "../../snapshot/errors.js";
import { enforceLimit } from "../../snapshot/limits.js";

/** Whatever else a back end says, as JSON values, under the keys that HiCR's JSON has. */
export type Properties = Readonly<Record<string, unknown>>;

export interface ComputeResource {
  readonly type: string;
  readonly properties?: Properties;
}

export interface MemorySpace {
  readonly type: string;
  /** In bytes. */
  readonly size: number;
  readonly properties?: Properties;
}

export interface TopologyDevice {
  readonly type: string;
  readonly properties?: Properties;
  readonly computeResources: readonly ComputeResource[];
  readonly memorySpaces: readonly MemorySpace[];
}

type Entry = Record<string, unknown>;

export function isEntry(value: unknown): value is Entry {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function entries(list: unknown, where: string): Entry[] {
  // HiCR writes an empty list as null, or leaves it out.
  if (list === undefined || list === null) return [];
  if (!Array.isArray(list) || !list.every(isEntry)) throw invalid(`${where} should be a list of objects`);
  return list;
}

function invalid(cause: string): InputError {
  return new InputError(`not a valid topology: ${cause}`);
}

function typeAndProperties(type: unknown, properties: unknown, where: string): ComputeResource {
  if (typeof type !== "string" || type === "") throw invalid(`${where} has no type`);
  if (properties !== undefined && !isEntry(properties)) throw invalid(`the properties of ${where} are not an object`);
  return { type: type.trim(), properties: properties ?? {} };
}

/** Checks devices that came from JSON or from a user's back end, and gives each field a value. */
export function checkDevices(list: unknown): TopologyDevice[] {
  const devices = entries(list, "the devices");
  enforceLimit("functions", devices.length, "devices");
  return devices.map((device, index) => {
    const where = `device ${index}`;
    return {
      ...typeAndProperties(device.type, device.properties, where),
      computeResources: entries(device.computeResources, `the compute resources of ${where}`).map((resource) =>
        typeAndProperties(resource.type, resource.properties, `a compute resource of ${where}`),
      ),
      memorySpaces: entries(device.memorySpaces, `the memory spaces of ${where}`).map(({ type, size, properties }) => {
        if (!Number.isInteger(size) || (size as number) < 0)
          throw invalid(`a memory space of ${where} has no size in bytes`);
        return { ...typeAndProperties(type, properties, `a memory space of ${where}`), size: size as number };
      }),
    };
  });
}

export function devicesFromHicr(json: unknown): TopologyDevice[] {
  if (!isEntry(json) || !("Devices" in json)) throw invalid('it has no "Devices"');
  const devices = entries(json.Devices, '"Devices"').map((device, index) => {
    const { Type, "Compute Resources": resources, "Memory Spaces": spaces, ...properties } = device;
    return {
      type: Type,
      properties,
      computeResources: entries(resources, `"Compute Resources" of device ${index}`).map(({ Type, ...properties }) => ({
        type: Type,
        properties,
      })),
      memorySpaces: entries(spaces, `"Memory Spaces" of device ${index}`).map(({ Type, Size, ...properties }) => ({
        type: Type,
        size: Size,
        properties,
      })),
    };
  });
  return checkDevices(devices);
}

export function deviceToHicr({ type, properties, computeResources, memorySpaces }: TopologyDevice): Entry {
  return {
    ...properties,
    Type: type,
    "Compute Resources": computeResources.map((resource) => ({ ...resource.properties, Type: resource.type })),
    "Memory Spaces": memorySpaces.map((space) => ({ ...space.properties, Type: space.type, Size: space.size })),
  };
}
