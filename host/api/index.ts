// The library, for Node and browsers alike.

export { RULES, type RuleName } from "../core/check/rules.js";
export type { Machine } from "../core/machine.js";
export { formatVerdicts } from "../render/gate/index.js";
export { InputError } from "../snapshot/errors.js";
export type { CheckReport, Finding } from "../snapshot/generated/check.js";
export type { AttributeSummary, DeviceSummary, LinkSummary, Severity } from "../snapshot/generated/common.js";
export type { Change, DiffReport } from "../snapshot/generated/diff.js";
export type { FabricPathReport } from "../snapshot/generated/fabric-path.js";
export type { FleetGroup, FleetReport, Outlier } from "../snapshot/generated/fleet.js";
export type { FleetDiffReport } from "../snapshot/generated/fleet-diff.js";
export type { MatrixReport } from "../snapshot/generated/matrix.js";
export type { PathHop, PathReport } from "../snapshot/generated/path.js";
export type { PlacedDevice, PlacedNic, PlaceReport } from "../snapshot/generated/place.js";
export type { Policy } from "../snapshot/generated/policy.js";
export type { ShowReport, TreeNode } from "../snapshot/generated/show.js";
export { LIMITS } from "../snapshot/limits.js";
export type { Snapshot, Source } from "../snapshot/snapshot.js";
export { FORMAT_VERSION, parseSnapshot, serializeSnapshot, VERSION, validateSnapshot } from "../snapshot/snapshot.js";
export { analyze, type MachineInput } from "./analyze.js";
export { type CheckOptions, check } from "./check/index.js";
export { initPolicy } from "./check/init.js";
export { parsePolicy } from "./check/policy.js";
export { describe } from "./describe.js";
export { type DiffOptions, diff } from "./diff.js";
export {
  type BitField,
  type DeviceFact,
  type EvidenceRecord,
  type EvidenceReport,
  evidence,
} from "./evidence/index.js";
export { type Exported, type ExportOptions, exportAs } from "./export.js";
export { diffFleets } from "./fleet/diff.js";
export { type FleetOptions, type FleetSource, fleet } from "./fleet/index.js";
export { pathAcross } from "./fleet/path.js";
export { type MatrixOptions, matrix } from "./matrix.js";
export { merge } from "./merge.js";
export { open } from "./open.js";
export { path } from "./path.js";
export { type PlaceOptions, place } from "./place/index.js";
export { type RedactOptions, redact } from "./redact.js";
export * from "./topology/index.js";
