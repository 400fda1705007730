import { formatAddress, hex } from "../../model/address.js";
import type { Cite } from "../../model/citations.js";
import type { Facts, Part } from "../../model/facts.js";
import type { Snapshot, Source, SysfsData } from "../../snapshot/snapshot.js";
import { Calls, type Struct } from "../library/calls.js";
import { attribute, known, STATE } from "../library/facts.js";
import type { SourceModule } from "../module.js";
import { redactCalls } from "../redaction/calls.js";
import { DEVICE_KEYS, PLATFORM_KEYS, VENDOR_KEYS } from "./keys.js";

const TYPES = [
  [2, "CPU"],
  [4, "GPU"],
  [8, "accelerator"],
  [16, "custom"],
] as const;
const AMD_TOPOLOGY_PCIE = 1;

export interface OpenclDevice {
  platform?: string;
  platformVersion?: string;
  name?: string;
  driver?: string;
  type?: (typeof TYPES)[number][1];
  computeUnits?: number;
  globalMemory?: number;
  localMemory?: number;
  address?: string;
}

/** Some extensions give no domain. The kernel's list supplies it, if only one function there fits. */
function addressWithoutDomain(snapshot: Snapshot, bus: number, device: number, fn: number): string | undefined {
  const sysfs = snapshot.sources.find(({ kind, data }) => kind === "sysfs" && data !== null)?.data as
    | SysfsData
    | undefined;
  const fitting = sysfs?.functions.filter(({ path }) => path.endsWith(`:${hex(bus, 2)}:${hex(device, 2)}.${fn}`));
  return fitting?.length === 1 ? fitting[0].path.split("/").at(-1) : undefined;
}

function readAddress(info: (key: number, size: number) => Struct | undefined, snapshot: Snapshot): string | undefined {
  const standard = info(VENDOR_KEYS.cl_khr_pci_bus_info.address, 16);
  if (standard) {
    const [domain, bus, device, fn] = [0, 4, 8, 12].map((offset) => standard.u32(offset));
    return bus > 0xff || device > 0x1f || fn > 7 ? undefined : formatAddress({ domain, bus, device, function: fn });
  }
  const amd = info(VENDOR_KEYS.cl_amd_device_attribute_query.topology, 24);
  if (amd?.u32(0) === AMD_TOPOLOGY_PCIE) return addressWithoutDomain(snapshot, amd.u8(21), amd.u8(22), amd.u8(23));
  const keys = VENDOR_KEYS.cl_nv_device_attribute_query;
  const [bus, slot, domain] = [keys.bus, keys.slot, keys.domain].map((key) => info(key, 4)?.u32(0));
  if (bus === undefined || slot === undefined || bus > 0xff || slot > 0xff) return undefined;
  if (domain === undefined) return addressWithoutDomain(snapshot, bus, slot >> 3, slot & 7);
  return formatAddress({ domain, bus, device: slot >> 3, function: slot & 7 });
}

/** Every device of every platform, in the order that `clinfo` lists them. */
export function readOpenclDevices(calls: Calls, snapshot: Snapshot): OpenclDevice[] {
  let index = 0;
  return calls.indices("clGetPlatformIDs").flatMap((platform) => {
    const listed = calls.all("clGetDeviceIDs").find(({ args }) => args[0] === platform);
    return (listed ? calls.indices(listed.name, ...listed.args) : []).map((device) => {
      const info = (key: number, size: number): Struct | undefined => {
        // A driver may answer a key with nothing.
        const answered = calls.text("clGetDeviceInfo", platform, device, key);
        return answered ? calls.struct(size, "clGetDeviceInfo", platform, device, key) : undefined;
      };
      const { text, bytes } = DEVICE_KEYS;
      const { cited } = calls.about(`opencl:${index++}`);
      const typeBits = cited(["OpenCL device type"], info(bytes.type, 4))?.u32(0) ?? 0;
      return {
        platform: cited(["OpenCL platform"], calls.text("clGetPlatformInfo", platform, PLATFORM_KEYS.name)),
        platformVersion: cited(
          ["OpenCL platform version"],
          calls.text("clGetPlatformInfo", platform, PLATFORM_KEYS.version),
        ),
        name: cited(["model"], calls.text("clGetDeviceInfo", platform, device, text.name)),
        driver: cited(["OpenCL driver version"], calls.text("clGetDeviceInfo", platform, device, text.driver)),
        type: TYPES.find(([bit]) => typeBits & bit)?.[1],
        computeUnits: cited(["OpenCL compute units"], info(bytes.computeUnits, 4)?.u32(0)),
        globalMemory: cited(["OpenCL global memory"], info(bytes.globalMemory, 8)?.u64(0)),
        localMemory: cited(["OpenCL local memory"], info(bytes.localMemory, 8)?.u64(0)),
        address: cited(["address"], readAddress(info, snapshot)),
      };
    });
  });
}

function toPart(device: OpenclDevice, index: number): Part {
  const { address, type } = device;
  return known<Part>({
    id: `opencl:${index}`,
    type: "device",
    // Without an address it may be a GPU that another source lists, and it must not be counted twice.
    kind: !address || type === "CPU" ? "other" : type === "GPU" ? "gpu" : "accelerator",
    address,
    model: device.name,
    indices: { opencl: index },
    attributes: [
      ...attribute("OpenCL platform", device.platform, STATE),
      ...attribute("OpenCL platform version", device.platformVersion, STATE),
      ...attribute("OpenCL device type", type),
      ...attribute("OpenCL driver version", device.driver),
      // For a processor these follow the job's cgroup and the memory that is free.
      ...attribute("OpenCL compute units", device.computeUnits, { unit: "units", state: type === "CPU" }),
      ...attribute("OpenCL global memory", device.globalMemory, { unit: "bytes", state: true }),
      ...attribute("OpenCL local memory", device.localMemory, { unit: "bytes" }),
    ],
  }) as Part;
}

function read(source: Source, snapshot: Snapshot, cite?: Cite): Facts {
  const all = readOpenclDevices(new Calls(source, cite), snapshot).map(toPart);
  // Two platforms may drive one device.
  const parts = all.filter((part) => !part.address || all.find(({ address }) => address === part.address) === part);
  // Which devices OpenCL lists depends on the drivers installed, so absence from it proves nothing.
  return { parts, lists: "some", filtered: true };
}

const redact = redactCalls(
  {
    clGetDeviceInfo: (output, redactor, { args }) =>
      args[2] === VENDOR_KEYS.cl_khr_device_uuid.uuid ? redactor.serial(output) : redactor.shapes(output),
  },
  /^clGetPlatformInfo$/,
);

export const openclModule: SourceModule = { kind: "opencl", title: "OpenCL", rank: "library", read, redact };
