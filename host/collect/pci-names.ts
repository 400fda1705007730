import { existsSync, readFileSync } from "node:fs";

const PCI_IDS = ["/usr/share/hwdata/pci.ids", "/usr/share/misc/pci.ids", "/usr/share/pci.ids"];

/** The name that follows `prefix` at the start of a line. */
function nameAfter(text: string, prefix: string): string | undefined {
  const start = text.indexOf(`\n${prefix}  `);
  if (start < 0) return undefined;
  const end = text.indexOf("\n", start + 1);
  return Buffer.from(text.slice(start + 1 + prefix.length, end < 0 ? undefined : end), "latin1")
    .toString()
    .trim();
}

/** The names of these `vendor:device` ids, and of their vendors. The file is searched, as parsing it all is slow. */
export function namesFrom(pciIds: string, ids: Iterable<string>): Record<string, string> {
  const names: Record<string, string> = {};
  const sections = new Map<string, string>();
  for (const id of ids) {
    const [vendor, device] = id.split(":");
    if (!sections.has(vendor)) {
      const start = pciIds.indexOf(`\n${vendor}  `);
      const rest = start < 0 ? "" : pciIds.slice(start);
      const nextVendor = rest.slice(1).search(/\n[^\t#\r\n]/);
      sections.set(vendor, nextVendor < 0 ? rest : rest.slice(0, nextVendor + 1));
    }
    const section = sections.get(vendor) as string;
    const vendorName = nameAfter(section, vendor);
    const deviceName = nameAfter(section, `\t${device}`);
    if (vendorName) names[vendor] = vendorName;
    if (deviceName) names[id] = deviceName;
  }
  return names;
}

/** This node's pci.ids, a character for each byte; empty where there is none to read. */
export function readPciIds(): string {
  const path = PCI_IDS.find(existsSync);
  try {
    return path ? readFileSync(path, "latin1") : "";
  } catch {
    return "";
  }
}
