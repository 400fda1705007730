import type { Redactor } from "../redaction/redactor.js";
import { parseXml, rewriteXml } from "../text/xml.js";

const SERIAL = /^(NVIDIAUUID|NVIDIASerial|AMDSerial|Address|NodeGUID)$/;
/** The other entries that are read. They name products, which a host may be named after. */
const PRODUCT =
  /^(PCI(Vendor|Device|Slot)|GPUModel|CPU(Vendor|Model|(Family|Model)Number)|DMI(SysVendor|ProductName)|PlatformModel|Architecture|Port\d+State)$/;

function redactInfo(name: string, value: string, redactor: Redactor): string | undefined {
  if (name === "HostName") return redactor.host(value);
  return SERIAL.test(name) ? redactor.serial(value) : PRODUCT.test(name) ? redactor.shapes(value) : undefined;
}

export function redactHwlocXml(text: string, redactor: Redactor): string {
  return rewriteXml(parseXml(text, "topology"), ({ name: tag, attributes, text: content }) => {
    const { name, value, type } = attributes;
    if (tag === "info") {
      const kept = redactInfo(name ?? "", value ?? "", redactor);
      return kept === undefined ? undefined : { attributes: { name, value: kept } };
    }
    if (tag === "indexes" || tag === "u64values") return { attributes, text: content };
    if (!/^(topology|object|distances|latency)/.test(tag) || type === "Misc") return undefined;
    if (tag !== "object" || name === undefined) return { attributes };
    const namesProduct = type === "PCIDev" || type === "Bridge" || /^(cuda|nvml|rsmi|opencl|card)\d/.test(name);
    return { attributes: { ...attributes, name: namesProduct ? redactor.shapes(name) : redactor.prose(name) } };
  });
}
