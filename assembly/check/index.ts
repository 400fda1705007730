import { Machine } from "../machine";
import { Table } from "../table";
import { checkContradictions } from "./contradictions";
import { checkFabric } from "./fabric";
import { Inspection } from "./inspection";
import { checkLinks } from "./links";
import { checkPeerTraffic } from "./peer-traffic";

/** Runs every rule. Returns a table of `Finding`. */
export function check(machine: Machine, details: Table): Table {
  const inspection = new Inspection(machine, details);
  checkContradictions(inspection);
  checkLinks(inspection);
  checkFabric(inspection);

  checkPeerTraffic(inspection);
  return inspection.findings;
}
