// What a rule is, and what it reports to.

import type { RawFinding } from "../../core/inspect.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import type { Severity } from "../../snapshot/generated/common.js";
import type { Expectation } from "../../snapshot/generated/policy.js";
import type { Note, Noted } from "./note.js";

export interface RuleText {
  /** What it looks for. */
  finds: string;
  severity: string;
  /** What it takes to tell; the reason given when that is lacking. */
  needs?: string;
  /** Healthy machines that look alike, and that it passes. */
  spares?: string;
  cost: string;
  remedy: string;
}

export interface Subject {
  machine: Machine;
  /** What the core's rules found, which all run in one call. */
  inspection: RawFinding[];
  /** A policy's expectations, each with the devices that it selects. */
  expected: (Expectation & { selected: MachineNode[] })[];
}

export interface Fault {
  severity: Severity;
  /** What it is about, the one that it is filed under first. */
  nodes: MachineNode[];
  /** `who` names `nodes`, which are those of all the faults that were joined. */
  say: string | ((who: string, nodes: MachineNode[]) => string);
  /** Faults of one rule, severity and key are one finding, in the words of the first. */
  key?: unknown;
  /** What a baseline must show too, on each node, for a warning to be taken as normal. */
  evidence?: unknown[];
}

/** A rule that calls none of these is not applicable. */
export interface Outcomes {
  /** It saw the evidence for some device, and found nothing. */
  fine(): void;
  /** By default, for lack of what the rule `needs`. */
  unchecked(node: MachineNode | undefined, why?: string): void;
  fault(fault: Fault): void;
}

export interface MachineRule<Name = string> {
  name: Name;
  /** What it needs beside the machine. `live` is a snapshot that was collected, not imported. */
  scope: "machine" | "live" | "baseline" | "policy";
  text: RuleText;
  /** Whether the evidence can show that it does not apply without listing the whole bus. */
  isMoot?(machine: Machine): boolean;
  /** Left out where the comparison with a baseline finds the faults. */
  run?(subject: Subject, out: Outcomes): void;
}

export interface HostsFault {
  severity: Severity;
  hosts: string[];
  message: string;
}

export interface FleetRule<Name = string> {
  name: Name;
  scope: "fleet";
  text: RuleText;
  /** What each node's digest must carry for it. */
  notes: Note<unknown>[];
  run(nodes: Noted[]): HostsFault[];
}

export type Rule<Name = string> = MachineRule<Name> | FleetRule<Name>;

export function defineRule<const Name extends string>(rule: MachineRule<Name>): MachineRule<Name> {
  return rule;
}

/** For a rule about one vendor's accelerators: a list of accelerators would have shown them. */
export const listsAccelerators = ({ devices }: Machine): boolean => devices.some(({ isAccelerator }) => isAccelerator);
