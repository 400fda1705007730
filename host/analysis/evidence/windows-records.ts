// A Windows device's properties, from the library or from the script.
import type { Part } from "../../model/facts.js";
import type { Source, TextData } from "../../snapshot/snapshot.js";
import { Calls } from "../../sources/library/calls.js";
import { cleanPaste, jsonWithin } from "../../sources/text/paste.js";
import { addressOf, type DeviceNode } from "../../sources/windows/devices.js";
import { readEntries, readEntry } from "../../sources/windows/listing.js";
import { PROPERTY_KEYS, type PropertyName } from "../../sources/windows/properties.js";
import type { TaggedRecord } from "./types.js";

function deviceNodes(source: Source): DeviceNode[] {
  if (source.kind === "cfgmgr") {
    const calls = new Calls(source);
    return calls.all("CM_Locate_DevNodeW").map(({ args: [id] }) => ({
      id: String(id),
      values: (name) => calls.outputs("CM_Get_DevNode_PropertyW", id, name)?.slice(1) ?? [],
    }));
  }
  // The reader has accepted this text already.
  const { devices } = JSON.parse(jsonWithin(cleanPaste((source.data as TextData).text)));
  return (devices as { id: string; properties: Record<string, unknown> }[]).map(({ id, properties }) => ({
    id,
    values: (name) => [properties[name] ?? []].flat(),
  }));
}

export function windowsRecords(source: Source, part: Part): TaggedRecord[] {
  const node = deviceNodes(source).find((one) => /^PCI\\/i.test(one.id) && (addressOf(one) ?? one.id) === part.id);
  if (!node) return [];
  const properties = (Object.keys(PROPERTY_KEYS) as PropertyName[]).map((name) => ({
    tag: name,
    location: name,
    raw: node.values(name).join(", "),
  }));
  return [{ tag: "modalias", location: "instance id", raw: node.id }, ...properties.filter(({ raw }) => raw !== "")];
}

export function listingRecords(text: string, part: Part): TaggedRecord[] {
  return readEntries(cleanPaste(text))
    .filter((entry) => readEntry(entry)[0]?.id === part.id)
    .map(({ line, fields }) => ({
      tag: "title line",
      location: `line ${line}`,
      raw: [...fields].map((field) => field.join(": ")).join("\n"),
    }));
}
