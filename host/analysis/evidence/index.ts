// Each fact of a device, with what the snapshot holds that it came from.

import type { MachineNode } from "../../core/machine.js";
import type { Cite, Topic } from "../../model/citations.js";
import { moduleOf } from "../../sources/index.js";
import { brief } from "../../wording/devices.js";
import { findDevice } from "../find-device.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { summarizeDevice } from "../summaries.js";
import { decodeBits } from "./bits.js";
import { citeConfig } from "./config-records.js";
import { factDefinitions } from "./facts.js";
import type { EvidenceRecord, EvidenceReport } from "./types.js";

export type { BitField, DeviceFact, EvidenceRecord, EvidenceReport } from "./types.js";

type Found = EvidenceRecord & { topics: readonly Topic[] };

/** Reads the node's sources again, this time asking them to cite. */
function recordsOf({ origins, machine }: MachineNode): Found[] {
  const found: Found[] = [];
  for (const { reading, part } of origins) {
    const cite: Cite = (id, topics, where, raw, mask) => {
      if (id !== part.id) return;
      const location = typeof where === "number" ? `line ${where}` : where;
      const bits = mask && { bits: decodeBits(BigInt(mask[0]), mask[1]) };
      const record = { source: reading.kind, location, raw: raw.trim(), ...bits };
      const earlier = found.find(
        (one) => one.location === location && one.raw === record.raw && one.source === record.source,
      );
      if (earlier) Object.assign(earlier, bits, { topics: [...earlier.topics, ...topics] });
      else found.push({ ...record, topics });
    };
    moduleOf(reading)?.read(reading.source, machine.snapshot, cite);
    if (part.config) citeConfig(part, cite);
  }
  return found;
}

const untagged = ({ topics: _topics, ...record }: Found): EvidenceRecord => record;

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
  const facts = factDefinitions(node).map(({ name, value, topics, nodes = [node] }) => ({
    name,
    value,
    evidence: [...new Set(nodes)]
      .flatMap(lookIn)
      .filter((record) => record.topics.some((topic) => topics.includes(topic))),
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
