import type { Cite } from "../model/citations.js";
import type { Facts } from "../model/facts.js";
import type { Snapshot } from "../snapshot/generated/snapshot.js";
import type { Source } from "../snapshot/snapshot.js";
import { readHwlocXml } from "./hwloc/index.js";
import { redactHwlocXml } from "./hwloc/redact.js";
import { Calls } from "./library/calls.js";
import type { SourceModule } from "./module.js";
import { redactCalls } from "./redaction/calls.js";

export function exportedXml(source: Source): string | undefined {
  return new Calls(source).text("hwloc_topology_export_xmlbuffer", 0);
}

function read(source: Source, _snapshot: Snapshot, cite?: Cite): Facts {
  const xml = exportedXml(source);
  if (!xml) return { parts: [], lists: "some" };
  // The collector does not ask hwloc for devices, so the notice that it lists none would mislead.
  return { ...readHwlocXml(xml, cite), notices: [] };
}

const redact = redactCalls(
  { hwloc_topology_export_xmlbuffer: (xml, redactor) => xml && redactHwlocXml(xml, redactor) },
  /^hwloc_get_api_version$/,
);

export const hwlocModule: SourceModule = { kind: "hwloc", title: "libhwloc", rank: "library", read, redact };
