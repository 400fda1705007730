import type { Redactor } from "../redaction/redactor.js";

/** An instance id, or a property's value. The last part of an instance id may be the device's serial number. */
export function redactValue<T>(value: T, redactor: Redactor): T | string {
  if (typeof value !== "string") return value;
  const [enumerator, device, ...instance] = value.split("\\");
  if (instance.length === 0) return redactor.shapes(value);
  return [enumerator, redactor.shapes(device), redactor.serial(instance.join("\\"))].join("\\");
}
