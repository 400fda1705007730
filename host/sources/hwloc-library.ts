import type { Facts } from "../core/facts.js";
import type { Source } from "../snapshot/snapshot.js";
import { readHwlocXml } from "./hwloc/index.js";
import { Calls } from "./library/calls.js";
import type { SourceModule } from "./module.js";

export function exportedXml(source: Source): string | undefined {
  return new Calls(source).text("hwloc_topology_export_xmlbuffer", 0);
}

function read(source: Source): Facts {
  const xml = exportedXml(source);
  if (!xml) return { parts: [], lists: "some" };
  // The collector does not ask hwloc for devices, so the notice that it lists none would mislead.
  return { ...readHwlocXml(xml), notices: [] };
}

export const hwlocModule: SourceModule = { kind: "hwloc", title: "libhwloc", rank: "library", read };
