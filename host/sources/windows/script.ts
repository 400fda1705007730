// What scripts/collect-windows.ps1 writes.

import type { Cite } from "../../model/citations.js";
import type { Facts } from "../../model/facts.js";
import { InputError } from "../../snapshot/errors.js";
import { parseJson } from "../../snapshot/validate.js";
import type { SourceModule } from "../module.js";
import type { Redactor } from "../redaction/redactor.js";
import { textModule } from "../text/module.js";
import { isVirtualModel } from "../text/names.js";
import { findJson, jsonWithin } from "../text/paste.js";
import { type DeviceNode, readDeviceNodes } from "./devices.js";
import { PROPERTY_KEYS, type PropertyName } from "./properties.js";
import { redactValue } from "./redact.js";

const VERSION = 1;

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const textOf = (value: unknown): string | undefined => (typeof value === "string" && value.trim()) || undefined;

function nodeOf(device: unknown, index: number): DeviceNode {
  const { id, properties } = isFields(device) ? device : ({} as Fields);
  if (typeof id !== "string" || !isFields(properties)) {
    throw new InputError(`device ${index + 1} of the script's output lacks its "id" or "properties"`);
  }
  return { id, values: (name) => [properties[name] ?? []].flat() };
}

function read(text: string, cite?: Cite): Facts {
  const output = parseJson(jsonWithin(text));
  const { version, host, model, devices } = isFields(output) ? output : ({} as Fields);
  if (version !== VERSION) throw new InputError(`this release reads version ${VERSION} of the script's output only`);
  if (!Array.isArray(devices)) throw new InputError(`the script's output lacks its list of "devices"`);
  const product = textOf(model);
  return {
    ...readDeviceNodes(devices.map(nodeOf), true, cite),
    system: { host: textOf(host), model: product, guest: isVirtualModel(product ?? "") || undefined },
  };
}

function redact(text: string, redactor: Redactor): string {
  const { format, version, host, model, devices } = parseJson(jsonWithin(text)) as Fields;
  const names = Object.keys(PROPERTY_KEYS) as PropertyName[];
  const redacted = (devices as unknown[]).map(nodeOf).map(({ id, values }) => {
    const given = names.filter((name) => values(name).length > 0);
    const properties = given.map((name) => [name, values(name).map((value) => redactValue(value, redactor))]);
    return { id: redactValue(id, redactor), properties: Object.fromEntries(properties) };
  });
  const standIn = redactor.host(textOf(host) ?? "");
  return `${JSON.stringify({ format, version, host: standIn, model, devices: redacted }, null, 2)}\n`;
}

export const windowsPnp: SourceModule = textModule({
  kind: "windows-pnp",
  title: "the output of collect-windows.ps1",
  rank: "kernel",
  recognise: (text) => /"format"\s*:\s*"hopscope-windows-pnp"/.test(text),
  find: findJson,
  read,
  redact,
});
