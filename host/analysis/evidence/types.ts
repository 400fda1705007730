import type { DeviceSummary } from "../../snapshot/generated/common.js";

/** One bit, or a run of bits, of a mask or register. */
export interface BitField {
  /** `3`, or `9:4` with the highest first. */
  bits: string;
  /** The bits themselves, highest first. */
  binary: string;
  name: string;
  meaning: string;
}

/** Something that a source said, as the snapshot holds it. */
export interface EvidenceRecord {
  /** The kind of source: `sysfs`, `nvml`, `lspci`. */
  source: string;
  /** A path, a call, a register or a line. */
  location: string;
  raw: string;
  bits?: BitField[];
}

export interface DeviceFact {
  name: string;
  value: string;
  /** Empty where the fact is worked out and no one record holds it. */
  evidence: EvidenceRecord[];
}

export interface EvidenceReport {
  device: DeviceSummary;
  facts: DeviceFact[];
  /** What the sources say of this device that none of the facts above rests on. */
  other: EvidenceRecord[];
}
