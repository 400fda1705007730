// What "Save JSON" gives: the text that the command of the same name prints.

import { pathBetween } from "../../analysis/path.js";
import { explain, matrix, serializeSnapshot } from "../../api/index.js";
import { comparisonOf, currentPolicy, findingsOf, nodeOf, type Subject, shownMachine } from "./files.js";
import { networkPathReport, networkReport } from "./fleet-views.js";
import type { DeviceSet } from "./matrix.js";
import { currentFleet } from "./workspace.js";

const REPORTS = {
  explain: (subject: Subject) => explain(shownMachine(subject), { policy: currentPolicy()?.rules }),
  matrix: (subject: Subject, devices: DeviceSet) => matrix(shownMachine(subject), { devices }),
  path: (subject: Subject, from: number, to: number) => pathBetween(nodeOf(subject, from), nodeOf(subject, to)),
  check: (subject: Subject) => findingsOf(shownMachine(subject)),
  diff: (subject: Subject) => comparisonOf(subject)?.report,
  fleet: () => currentFleet().report,
  history: () => currentFleet().history.report,
  network: networkReport,
  "network-path": networkPathReport,
};

type Reports = typeof REPORTS;
/** A report's name, and what it takes. */
export type SavedReport = { [Name in keyof Reports]: [Name, ...Parameters<Reports[Name]>] }[keyof Reports];

export function reportFile([name, ...args]: SavedReport): string {
  return `${JSON.stringify((REPORTS[name] as (...args: unknown[]) => unknown)(...args), null, 2)}\n`;
}

export const snapshotFile = (subject: Subject): string => serializeSnapshot(shownMachine(subject).snapshot);
