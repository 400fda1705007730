import { parseJson } from "../../snapshot/validate.js";
import type { Redactor } from "../redaction/redactor.js";
import { jsonWithin } from "../text/paste.js";
import { isEntry } from "./json.js";

const SERIAL = /serial|uuid|guid|cluster|\bmac\b/i;
const READ = ["Type", "Name", "PCI Address"];

/** Back ends add keys freely, so each is judged by its name. `Metadata` may be anything, and is dropped. */
export function redactHicr(text: string, redactor: Redactor): string {
  const edit = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => edit(key, item));
    if (isEntry(value))
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, edit(name, item)]));
    if (SERIAL.test(key) && value !== null) return redactor.serial(String(value));
    if (typeof value !== "string") return value;
    if (/host/i.test(key)) return redactor.host(value);
    return READ.includes(key) ? redactor.shapes(value) : redactor.prose(value);
  };
  const { Devices } = parseJson(jsonWithin(text)) as { Devices: unknown };
  return `${JSON.stringify({ Devices: edit("Devices", Devices), Metadata: null }, null, 2)}\n`;
}
