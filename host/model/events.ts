// What a kernel's log tells of a device.

export type EventKind =
  /** An NVIDIA GPU's or NVSwitch's report, with its `code`. */
  | "xid"
  | "sxid"
  | "off-bus"
  /** The driver could not start the device. */
  | "no-start"
  | "aer"
  /** A hot-plug port lost its link. */
  | "link-down"
  /** When the bus was scanned, a link above it carried less than it could. */
  | "limited";

/** All the lines that say one thing of one device. */
export interface LoggedEvent {
  kind: EventKind;
  /** Also the id of its part. */
  address: string;
  code?: number;
  /** As the line itself grades it. */
  grade?: "fatal" | "non-fatal" | "corrected";
  /** The link that limits it, and what the device could do. Speeds are generations. */
  limit?: { address: string; speed?: number; width: number; ownSpeed?: number; ownWidth: number };
  /** The machine or the driver has started again since. */
  isPast: boolean;
  /** In how many such runs it was logged, at least. */
  runs: number;
}

export interface KernelLog {
  events: LoggedEvent[];
  /** It is a whole log and no excerpt, so what it lacks did not happen. */
  isWhole: boolean;
  isGuest: boolean;
}
