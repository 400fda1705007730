// Each fact of a device, with what the snapshot holds that it came from.

import type { MachineNode } from "../../core/machine.js";
import type { Origin } from "../../model/reading.js";
import type { LibraryData, Source, SysfsData, TextData } from "../../snapshot/snapshot.js";
import { exportedXml } from "../../sources/hwloc-library.js";
import { brief } from "../../wording/words.js";
import { findDevice } from "../find-device.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { summarizeDevice } from "../summaries.js";
import { callRecords } from "./call-records.js";
import { configRecords } from "./config-records.js";
import { factDefinitions } from "./facts.js";
import { sysfsRecords } from "./sysfs-records.js";
import { textRecords, treeRecords } from "./text-records.js";
import type { EvidenceRecord, EvidenceReport, TaggedRecord } from "./types.js";
import { listingRecords, windowsRecords } from "./windows-records.js";

export type { BitField, DeviceFact, EvidenceRecord, EvidenceReport } from "./types.js";

type Found = TaggedRecord & { source: string };

function sourceRecords(source: Source, { part, reading }: Origin): TaggedRecord[] {
  const { kind, data } = source;
  if (kind === "sysfs") return sysfsRecords(data as SysfsData, part);
  if (kind === "cfgmgr" || kind === "windows-pnp") return windowsRecords(source, part);
  if (kind === "windows-listing") return listingRecords((data as TextData).text, part);
  if (kind === "lspci-tree") return treeRecords((data as TextData).text, part, reading.facts.parts);
  if ("text" in (data as object)) return textRecords(kind, (data as TextData).text, part);
  return kind === "hwloc"
    ? textRecords(kind, exportedXml(source) ?? "", part)
    : callRecords(kind, data as LibraryData, part);
}

function recordsOf({ origins, machine }: MachineNode): Found[] {
  return origins.flatMap((origin) => {
    const { reading, part } = origin;
    const alike = (one: { kind: string; origin: string }): boolean =>
      one.kind === reading.kind && one.origin === reading.origin;
    const sources = machine.snapshot.sources.filter((one) => alike(one) && one.data !== null);
    const records = [
      ...sources.flatMap((source) => sourceRecords(source, origin)),
      ...(part.config ? configRecords(part.config) : []),
    ];
    return records.map((record) => ({ source: reading.kind, ...record }));
  });
}

const untagged = ({ tag: _tag, ...record }: Found): EvidenceRecord => record;

export function nodeEvidence(node: MachineNode): EvidenceReport {
  const records = new Map([[node, recordsOf(node)]]);
  const lookIn = (other: MachineNode): Found[] => {
    if (!records.has(other)) {
      records.set(
        other,
        recordsOf(other).map((record) => ({ ...record, location: `${brief(other)}: ${record.location}` })),
      );
    }
    return records.get(other) as Found[];
  };
  const facts = factDefinitions(node).map(({ name, value, rests, nodes = [node] }) => ({
    name,
    value,
    evidence: [...new Set(nodes)].flatMap(lookIn).filter(rests),
  }));
  const used = new Set(facts.flatMap((fact) => fact.evidence));
  return {
    device: summarizeDevice(node),
    facts: facts.map((fact) => ({ ...fact, evidence: fact.evidence.map(untagged) })),
    other: lookIn(node)
      .filter((record) => !used.has(record))
      .map(untagged),
  };
}

/** The facts of one device, named as for `path`, each with the raw files, calls, lines and registers behind it. */
export function evidence(input: MachineInput, device: string): EvidenceReport {
  return nodeEvidence(findDevice(analyze(input), device));
}
