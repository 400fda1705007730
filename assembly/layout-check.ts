// The tables of `check`. Both sides compile this file.

/** The rules that work on the tree or on pairs. */
export enum CoreRule {
  LinkWidth,
  LinkSpeed,
  Bottleneck,
  Acs,
  Iommu,
  Nvlink,
  NpuLink,
  NearNic,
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
  /** A second node. */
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
  /** Its siblings are no better, so it is held to its own count of links. */
  LikeSiblings,
}
