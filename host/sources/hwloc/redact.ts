import type { Redactor } from "../redaction/redactor.js";
import { parseXml, rewriteXml } from "../text/xml.js";

const SERIAL = /Serial|UUID|GUID|GID|Address|AssetTag|HiveID|WWN/i;
/** Entries that name a product, which a host may be named after. */
const PRODUCT = /^(PCI|GPU|CPU|DMI|Platform|OpenCL|Architecture|Backend|OSName|OSRelease|hwlocVersion|Revision|Port)/;
/** A cgroup's path names the user and the job. */
const PRIVATE = /^(LinuxCgroup|ProcessName)$/;

function redactInfo(name: string, value: string, redactor: Redactor): string {
  if (name === "HostName") return redactor.host(value);
  if (SERIAL.test(name)) return redactor.serial(value);
  if (PRIVATE.test(name)) return "";
  return PRODUCT.test(name) ? redactor.shapes(value) : redactor.prose(value);
}

export function redactHwlocXml(text: string, redactor: Redactor): string {
  return rewriteXml(parseXml(text, "topology"), ({ name: tag, attributes, text: content }) => {
    const { name, value, type } = attributes;
    if (tag === "info") return { attributes: { name, value: redactInfo(name ?? "", value ?? "", redactor) } };
    if (tag === "indexes" || tag === "u64values") return { attributes, text: content };
    if (tag === "userdata") return undefined;
    if (tag !== "object" || name === undefined) return { attributes };
    const namesProduct = type === "PCIDev" || type === "Bridge" || /^(cuda|nvml|rsmi|opencl|card)\d/.test(name);
    return { attributes: { ...attributes, name: namesProduct ? redactor.shapes(name) : redactor.prose(name) } };
  });
}
