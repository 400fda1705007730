// All that a fleet keeps of one node: small, and plain enough to pass between threads.

import { fingerprint } from "../../core/fingerprint.js";
import type { Machine } from "../../core/machine.js";
import { distinct } from "../../model/collections.js";
import { FLEET_RULES } from "../rules/index.js";
import { sourceFaults } from "../rules/machine/driver-fault.js";
import type { Noted } from "../rules/note.js";

export interface NodeDigest extends Noted {
  /** Where it came from, for messages. */
  file: string;
  time: string | null;
  model: string | null;
  fingerprint: string;
  /** Sources that hung or crashed. */
  faults: string[];
}

/** What firmware says when its maker never named the product. */
const PLACEHOLDER_MODEL = /to be filled|default string|system product name|not specified|super server$/i;

const NOTES = distinct(FLEET_RULES.flatMap(({ notes }) => notes));

export function digest(machine: Machine, file: string): NodeDigest {
  const { model } = machine.system;
  return {
    host: machine.host ?? file.replace(/^.*[/\\]/, "").replace(/(\.(json|xml|txt|tar|gz|bz2))+$/i, ""),
    file,
    time: machine.snapshot.time,
    model: model && !PLACEHOLDER_MODEL.test(model) ? model : null,
    fingerprint: fingerprint(machine),
    faults: sourceFaults(machine),
    notes: Object.fromEntries(NOTES.map(({ name, take }) => [name, take(machine)])),
  };
}
