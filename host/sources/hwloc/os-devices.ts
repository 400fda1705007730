// What the names that drivers give a function (`mlx5_0`, `cuda1`) add to it.
import type { Indices, Interface, Part, Port } from "../../model/facts.js";
import { numberAttribute } from "../text/xml.js";
import type { HwlocObject } from "./objects.js";

const INDEX_PREFIXES: [string, keyof Indices][] = [
  ["cuda", "cuda"],
  ["nvml", "nvml"],
  ["rsmi", "rocm"],
];
/** `enum ib_port_state`. */
const PORT_STATES = ["NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"];

/** `osdev_type` is a code before version 3, and a set of bits from then on. */
function interfaceType({ element }: HwlocObject, version: number): Interface["type"] | undefined {
  const type = numberAttribute(element, "osdev_type") ?? -1;
  const is = (code: number, bit: number): boolean => (version < 3 ? type === code : type > 0 && (type & bit) !== 0);
  if (is(3, 32)) return "rdma";
  if (is(2, 16)) return "net";
  if (is(0, 1)) return "block";
  return /^(card|renderD)\d+$/.test(element.attributes.name ?? "") ? "drm" : undefined;
}

function readPorts(info: Map<string, string>): Port[] {
  return [...info].flatMap(([name, value]) => {
    const number = /^Port(\d+)State$/.exec(name)?.[1];
    return number ? [{ number: Number(number), state: PORT_STATES[Number(value)] }] : [];
  });
}

export function addOsDevice(part: Part, object: HwlocObject, version: number): void {
  const { info } = object;
  const name = object.element.attributes.name ?? "";
  const type = interfaceType(object, version);
  if (type) {
    part.interfaces ??= [];
    part.interfaces.push(type === "rdma" ? { type, name, ports: readPorts(info) } : { type, name });
  }
  for (const [prefix, library] of INDEX_PREFIXES) {
    const digits = name.startsWith(prefix) ? name.slice(prefix.length) : "";
    if (/^\d+$/.test(digits)) part.indices = { ...part.indices, [library]: Number(digits) };
  }
  // OpenCL calls an AMD GPU by its architecture, so its name comes last.
  const model = info.get("GPUModel");
  if (model && !(name.startsWith("opencl") && part.model)) part.model = model;

  const serials = {
    uuid: info.get("NVIDIAUUID")?.replace(/^GPU-/, ""),
    board: info.get("NVIDIASerial") ?? info.get("AMDSerial"),
    mac: /^(\w\w:){5}\w\w$/.exec(info.get("Address") ?? "")?.[0],
    guid: info.get("NodeGUID")?.replaceAll(":", ""),
  };
  for (const [key, value] of Object.entries(serials)) {
    if (value && /[1-9a-z]/i.test(value)) part.serials = { [key]: value.toLowerCase(), ...part.serials };
  }
}
