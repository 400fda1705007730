// The library, for Node and browsers alike.

export { check } from "../analysis/check/index.js";
export { initPolicy } from "../analysis/check/init.js";
export type { CheckOptions } from "../analysis/check/judge.js";
export { parsePolicy } from "../analysis/check/policy.js";
export { describe } from "../analysis/describe.js";
export { type DiffOptions, diff } from "../analysis/diff/index.js";
export {
  type BitField,
  type DeviceFact,
  type EvidenceRecord,
  type EvidenceReport,
  evidence,
} from "../analysis/evidence/index.js";
export { type ExplainOptions, explain } from "../analysis/explain/index.js";
export { diffFleets } from "../analysis/fleet/diff.js";
export { type FleetOptions, type FleetSource, fleet } from "../analysis/fleet/index.js";
export { initFleetPolicy } from "../analysis/fleet/init.js";
export { pathAcross } from "../analysis/fleet/path.js";
export { type PlaceNodesOptions, placeNodes } from "../analysis/fleet/place.js";
export { type HistoryOptions, history } from "../analysis/history/index.js";
export { analyze, type MachineInput } from "../analysis/join/analyze.js";
export { merge } from "../analysis/join/merge.js";
export { type MatrixOptions, matrix } from "../analysis/matrix.js";
export { type NetworkOptions, network } from "../analysis/network/index.js";
export { pathThrough } from "../analysis/network/path.js";
export { open, openAll } from "../analysis/open/index.js";
export { openStream } from "../analysis/open/stream.js";
export type { OpenOptions } from "../analysis/open/text.js";
export { path } from "../analysis/path.js";
export { type PlaceOptions, place } from "../analysis/place/index.js";
export { type RedactOptions, redact, redactCabling } from "../analysis/redact.js";
export { RULES, type RuleName } from "../analysis/rules/index.js";
export { selftest } from "../analysis/selftest/index.js";
export * from "../analysis/topology/index.js";
export type { Machine } from "../core/machine.js";
export type { Cabling } from "../model/cabling.js";
export { type Exported, type ExportOptions, exportAs } from "../render/exports/index.js";
export { formatVerdicts } from "../render/gate/index.js";
export { exportNetwork, type NetworkExportOptions } from "../render/network/index.js";
export { type NetworkPictureOptions, networkSvg } from "../render/network/svg.js";
export { InputError } from "../snapshot/errors.js";
export type { CheckReport, Finding } from "../snapshot/generated/check.js";
export type { AttributeSummary, DeviceSummary, LinkSummary, Severity } from "../snapshot/generated/common.js";
export type { Change, DiffReport } from "../snapshot/generated/diff.js";
export type { ExplainReport } from "../snapshot/generated/explain.js";
export type { FabricPathReport, NetworkHop, NetworkPath } from "../snapshot/generated/fabric-path.js";
export type { FleetFinding, FleetGroup, FleetReport, Outlier } from "../snapshot/generated/fleet.js";
export type { FleetDiffReport } from "../snapshot/generated/fleet-diff.js";
export type { FleetPlaceReport } from "../snapshot/generated/fleet-place.js";
export type { HistoryEvent, HistoryReport } from "../snapshot/generated/history.js";
export type { MatrixReport } from "../snapshot/generated/matrix.js";
export type {
  HostGroup,
  NetworkCable,
  NetworkFinding,
  NetworkHost,
  NetworkPort,
  NetworkReport,
  NetworkSwitch,
} from "../snapshot/generated/network.js";
export type { PathHop, PathReport } from "../snapshot/generated/path.js";
export type { PlacedDevice, PlacedNic, PlaceReport } from "../snapshot/generated/place.js";
export type { Policy } from "../snapshot/generated/policy.js";
export type { SelftestReport } from "../snapshot/generated/selftest.js";
export type { ShowReport, TreeNode } from "../snapshot/generated/show.js";
export { LIMITS } from "../snapshot/limits.js";
export type { Snapshot, Source } from "../snapshot/snapshot.js";
export { FORMAT_VERSION, parseSnapshot, serializeSnapshot, VERSION, validateSnapshot } from "../snapshot/snapshot.js";
export { isCabling, openCabling } from "../sources/network/index.js";
