import type { FleetPlaceReport } from "../../snapshot/generated/fleet-place.js";
import { capitalized } from "../../wording/words.js";
import { page, paint, paragraph, printable, type Terminal } from "./terminal.js";

/** The first line is the list of hosts alone, as `sbatch --nodelist` takes it. */
export function fleetPlaceText({ hostlist, reasons }: FleetPlaceReport, terminal: Terminal): string {
  return page([
    [paint(terminal, "bold", printable(hostlist))],
    reasons.flatMap((reason) => paragraph(terminal, `${capitalized(reason)}.`, "- ")),
  ]);
}
