import { Connection, NONE, PcieClass, UNKNOWN } from "../layout";
import { Case, CoreRule } from "../layout-check";
import { Severity } from "../layout-details";
import { Inspection } from "./inspection";

/** Healthy tools differ on where a switch or a NUMA node ends; they do not differ on whether a host bridge is crossed. */
export function checkContradictions(inspection: Inspection): void {
  const connections = inspection.machine.connections;
  for (let row = 0; row < connections.rows; row++) {
    const stated = connections.get(Connection.StatedClasses, row);
    const a = connections.get(Connection.A, row);
    if (stated == UNKNOWN || inspection.machine.parent(a) == NONE) continue;
    const both = stated | connections.get(Connection.Classes, row);
    const isTolerable = both < PcieClass.Phb || (both & (PcieClass.Pix | PcieClass.Pxb)) == 0;
    if (connections.get(Connection.Contradicts, row) == 0 || isTolerable) inspection.fine(CoreRule.Contradiction);
    else
      inspection.fault(
        CoreRule.Contradiction,
        0,
        Severity.Warning,
        a,
        -1,
        -1,
        Case.Usual,
        connections.get(Connection.B, row),
      );
  }
}
