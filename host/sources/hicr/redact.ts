import { parseJson } from "../../snapshot/validate.js";
import type { Redactor } from "../redaction/redactor.js";
import { jsonWithin } from "../text/paste.js";
import { isEntry } from "./json.js";

const SERIAL = /serial|uuid|guid|cluster|\bmac\b/i;
const READ = ["Type", "Name", "PCI Address"];

/** Back ends add keys freely, so text stays only where it is read. `Metadata` may be anything, and is dropped. */
export function redactHicr(text: string, redactor: Redactor): string {
  const edit = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => edit(key, item));
    if (isEntry(value))
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, edit(name, item)]));
    if (READ.includes(key) && typeof value === "string") return redactor.shapes(value);
    return typeof value === "string" || SERIAL.test(key) ? null : value;
  };
  const { Devices } = parseJson(jsonWithin(text)) as { Devices: unknown };
  return `${JSON.stringify({ Devices: edit("Devices", Devices), Metadata: null }, null, 2)}\n`;
}
