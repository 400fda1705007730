// The emulated server as Windows would describe it, worked out from its sysfs with none of the product's code.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { scratch } from "./cli.js";
import { BASE } from "./formats.js";

/** pciprop.h's device type for each port type of config space. */
const DEVICE_TYPES = { 0: 2, 1: 3, 4: 8, 5: 9, 6: 10, 9: 4 };
const digits = (number, width) => number.toString(16).toUpperCase().padStart(width, "0");

function expressProperties(config) {
  let at = config[6] & 0x10 ? config[0x34] : 0;
  while (at && config[at] !== 0x10) at = config[at + 1];
  if (!at) return { DEVPKEY_PciDevice_DeviceType: 0 };
  const [most, now] = [config.readUInt16LE(at + 0x0c), config.readUInt16LE(at + 0x12)];
  return {
    DEVPKEY_PciDevice_DeviceType: DEVICE_TYPES[config[at + 2] >> 4],
    DEVPKEY_PciDevice_CurrentLinkSpeed: now & 0xf,
    DEVPKEY_PciDevice_CurrentLinkWidth: (now >> 4) & 0x3f,
    DEVPKEY_PciDevice_MaxLinkSpeed: most & 0xf,
    DEVPKEY_PciDevice_MaxLinkWidth: (most >> 4) & 0x3f,
  };
}

/** Each device node as `{ id, properties }`, with host bridges last. */
export function windowsNodes() {
  const folder = scratch();
  execFileSync("tar", ["-xzf", join(BASE, "sysfs.tar.gz"), "-C", folder]);
  const top = readdirSync(folder).includes("sys") ? folder : join(folder, readdirSync(folder)[0]);
  const bus = join(top, "sys/bus/pci");
  const read = (...path) => readFileSync(join(...path), "utf8").trim();
  const slots = new Map(
    readdirSync(join(bus, "slots")).map((name) => [read(bus, "slots", name, "address"), parseInt(name, 10)]),
  );
  const numbers = (path) =>
    basename(path)
      .split(/[:.]/)
      .map((text) => parseInt(text.replace("pci", ""), 16));
  const isRoot = (path) => basename(path).startsWith("pci");
  const field = (path, name, width) => digits(Number(read(path, name)), width);

  function idOf(path) {
    const instance = numbers(path)
      .map((number) => digits(number, 2))
      .join("");
    if (isRoot(path)) return `ACPI\\PNP0A08\\${instance}`;
    const subsystem = field(path, "subsystem_device", 4) + field(path, "subsystem_vendor", 4);
    const model = `VEN_${field(path, "vendor", 4)}&DEV_${field(path, "device", 4)}`;
    return `PCI\\${model}&SUBSYS_${subsystem}&REV_${field(path, "revision", 2)}\\4&1A2B&0&${instance}`;
  }
  function locationOf(path) {
    const [, busNumber, device, fn] = numbers(path);
    return isRoot(path)
      ? `PCIROOT(${digits(busNumber, 1)})`
      : `${locationOf(dirname(path))}#PCI(${digits(device * 256 + fn, 4)})`;
  }
  function numaOf(path) {
    const node = Number(read(path, "numa_node"));
    return node < 0 ? undefined : node;
  }

  const paths = readdirSync(join(bus, "devices")).map((name) => realpathSync(join(bus, "devices", name)));
  const functions = paths.map((path) => {
    const [domain, busNumber, device, fn] = numbers(path);
    const config = readFileSync(join(path, "config"));
    const properties = {
      DEVPKEY_Device_DeviceDesc: "PCI-Gerät",
      DEVPKEY_Device_CompatibleIds: [`PCI\\CC_${field(path, "class", 6)}`],
      DEVPKEY_Device_UINumber: slots.get(basename(path).slice(0, -2)) ?? (fn ? undefined : 0xffffffff),
      DEVPKEY_Device_BusNumber: domain * 256 + busNumber,
      DEVPKEY_Device_Address: device * 0x10000 + fn,
      DEVPKEY_Device_LocationPaths: [locationOf(path)],
      // Windows spells one instance id in both cases.
      DEVPKEY_Device_Parent: idOf(dirname(path)).replace("1A2B", "1a2b"),
      DEVPKEY_Device_Numa_Node: numaOf(path),
      DEVPKEY_PciDevice_BaseClass: config[0x0b],
      DEVPKEY_PciDevice_SubClass: config[0x0a],
      DEVPKEY_PciDevice_ProgIf: config[0x09],
      ...expressProperties(config),
    };
    return { id: idOf(path), properties };
  });
  const roots = new Map(
    paths.filter((path) => isRoot(dirname(path))).map((path) => [idOf(dirname(path)), numaOf(path)]),
  );
  return [...functions, ...[...roots].map(([id, node]) => ({ id, properties: { DEVPKEY_Device_Numa_Node: node } }))];
}
