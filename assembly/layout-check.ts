// The tables of `check`. Both sides compile this file.

export enum Rule {
  LinkWidth,
  LinkSpeed,
  Bottleneck,
  Acs,
  Iommu,
  DeviceLost,
  NoDriver,
  NotListed,
  Nvlink,
  NpuHealth,
  NpuNetwork,
  NpuLink,
  HccsLanes,
  FabricState,
  CliqueSplit,
  RdmaPort,
  Numa,
  NearNic,
  PcieErrors,
  Contradiction,
}

export enum Outcome {
  Fine,
  /** The rule lacks its evidence for the node. */
  Unchecked,
  Fault,
}

/** One row for each node that a rule faults or cannot check, and one for each rule that found some node fine. */
export enum Finding {
  Rule,
  Outcome,
  /** The first row of the same finding. */
  Group,
  Severity,
  Node,
  /** Tells a rule's cases apart: a `Case`. */
  Case,
  /** What the node has and should have, in the rule's own unit. */
  Have,
  Want,
  /** A second node, or an RDMA port's number. */
  Other,
  Columns,
}

export enum Case {
  Usual,
  /** An accelerator at idle speed. */
  Idle,
  Asleep,
  /** A hypervisor makes up the figures. */
  Emulated,
  /** The fault has a healthy look-alike. */
  Doubtful,
  PortDown,
  FatalErrors,
  /** Its siblings are no better, so it is held to its own count of links. */
  LikeSiblings,
}

/** One row for each port of an RDMA device. */
export enum RdmaPort {
  Node,
  Number,
  /** 1 if active. */
  Up,
  Megabits,
  /** A name. */
  LinkLayer,
  /** 1 for InfiniBand, which nobody fits only to manage a node. */
  InfiniBand,
  Columns,
}
