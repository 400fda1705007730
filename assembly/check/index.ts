import { Machine } from "../machine";
import { Table } from "../table";
import { checkDevices } from "./devices";
import { checkFabric } from "./fabric";
import { Inspection } from "./inspection";
import { checkLinks } from "./links";
import { checkPeerTraffic } from "./peer-traffic";
import { checkRdma } from "./rdma";

/** Runs every rule. Returns a table of `Finding`. */
export function check(machine: Machine, details: Table, rdmaPorts: Table): Table {
  const inspection = new Inspection(machine, details);
  checkDevices(inspection);
  checkLinks(inspection);
  checkFabric(inspection);
  checkRdma(inspection, rdmaPorts);
  checkPeerTraffic(inspection);
  return inspection.findings;
}
