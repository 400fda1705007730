import type { Part } from "../../core/facts.js";
import { fromHex } from "./recorder.js";

const LARGE_RESOURCE = 0x80;
const READ_ONLY_FIELDS = 0x90;

/** The read-only keywords of PCI vital product data. */
function readFields(bytes: Uint8Array): Map<string, string> {
  const text = (from: number, to: number): string => new TextDecoder().decode(bytes.subarray(from, to)).trim();
  const fields = new Map<string, string>();
  for (let at = 0; at + 3 <= bytes.length && bytes[at] & LARGE_RESOURCE; ) {
    const end = Math.min(at + 3 + (bytes[at + 1] | (bytes[at + 2] << 8)), bytes.length);
    for (let field = at + 3; bytes[at] === READ_ONLY_FIELDS && field + 3 <= end; field += 3 + bytes[field + 2]) {
      fields.set(text(field, field + 2), text(field + 3, field + 3 + bytes[field + 2]));
    }
    at = end;
  }
  return fields;
}

/** Notes what the product data says of the function, and returns the card's serial number. */
export function applyProductData(part: Part, vpd: string): string | undefined {
  const fields = readFields(fromHex(vpd));
  part.twinKey = fields.get("V3") || undefined;
  // NVIDIA's mark on the ConnectX functions that manage NVSwitches.
  if ([...fields.values()].some((value) => value.includes("SW_MNG"))) part.management = true;
  return fields.get("SN");
}
