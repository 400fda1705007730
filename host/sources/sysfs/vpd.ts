import type { Part } from "../../model/facts.js";
import type { Redactor } from "../redaction/redactor.js";
import { fromHex, toHex } from "./recorder.js";

const LARGE_RESOURCE = 0x80;
const PRODUCT_NAME = 0x82;
const READ_ONLY_FIELDS = 0x90;
const END = 0x78;
/** NVIDIA's mark on the ConnectX functions that manage NVSwitches. */
const MANAGEMENT_MARK = "SW_MNG";

const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes).trim();

/** The resources of PCI vital product data, each with its three bytes of tag and length, as views of `bytes`. */
function* resourcesOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let rest = bytes; rest.length >= 3 && rest[0] & LARGE_RESOURCE; ) {
    const length = 3 + (rest[1] | (rest[2] << 8));
    yield rest.subarray(0, length);
    rest = rest.subarray(length);
  }
}

function* fieldsOf(resource: Uint8Array): Generator<[keyword: string, value: Uint8Array]> {
  for (let at = 3; at + 3 <= resource.length; at += 3 + resource[at + 2]) {
    yield [textOf(resource.subarray(at, at + 2)), resource.subarray(at + 3, at + 3 + resource[at + 2])];
  }
}

function readOnlyFields(vpd: string): Map<string, string> {
  const readOnly = [...resourcesOf(fromHex(vpd))].filter(([tag]) => tag === READ_ONLY_FIELDS);
  return new Map(readOnly.flatMap((resource) => [...fieldsOf(resource)]).map(([key, value]) => [key, textOf(value)]));
}

export function isManagement(vpd: string, fields = readOnlyFields(vpd)): boolean {
  return [...fields.values()].some((value) => value.includes(MANAGEMENT_MARK));
}

/** Notes what the product data says of the function, and returns the card's serial number. */
export function applyProductData(part: Part, vpd: string): string | undefined {
  const fields = readOnlyFields(vpd);
  part.twinKey = fields.get("V3") || undefined;
  if (isManagement(vpd, fields)) part.management = true;
  return fields.get("SN");
}

/** Vendors put serial numbers in fields of their own too, so only the fields that name the product stay. */
function redactProductField(keyword: string, value: string, redactor: Redactor): string {
  if (["PN", "EC", "MN"].includes(keyword)) return value;
  if (value.includes(MANAGEMENT_MARK)) return MANAGEMENT_MARK;
  return keyword === "SN" || keyword === "V3" ? redactor.serial(value) : "";
}

/** Keeps the layout, though not the checksum. */
export function redactProductData(vpd: string, redactor: Redactor): string {
  const bytes = fromHex(vpd);
  let end = 0;
  for (const resource of resourcesOf(bytes)) {
    end += resource.length;
    if (resource[0] === PRODUCT_NAME) continue;
    if (resource[0] !== READ_ONLY_FIELDS) {
      resource.fill(0, 3);
      continue;
    }
    for (const [keyword, value] of fieldsOf(resource)) {
      const text = redactProductField(keyword, textOf(value), redactor);
      new TextEncoder().encodeInto(text, value.fill(0x20));
    }
  }
  return toHex(Uint8Array.from([...bytes.subarray(0, end), END]));
}
