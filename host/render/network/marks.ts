import { groupBy } from "../../model/collections.js";
import type { Severity } from "../../snapshot/generated/common.js";
import type { NetworkCable, NetworkPort, NetworkReport } from "../../snapshot/generated/network.js";
import { withNumber } from "../../wording/network.js";

export interface Mark {
  severity: Severity;
  messages: string[];
}

/** The findings on each switch, cable and host. They come worst first, so the first gives the severity. */
export function marksOf({ findings }: NetworkReport): Record<"switches" | "cables" | "hosts", Map<string, Mark>> {
  const marks = { switches: new Map<string, Mark>(), cables: new Map<string, Mark>(), hosts: new Map<string, Mark>() };
  for (const finding of findings) {
    for (const kind of ["switches", "cables", "hosts"] as const) {
      for (const id of kind === "switches" && finding.cables.length > 0 ? [] : finding[kind]) {
        if (!marks[kind].has(id)) marks[kind].set(id, { severity: finding.severity, messages: [] });
        marks[kind].get(id)?.messages.push(finding.message);
      }
    }
  }
  return marks;
}

export const portLabel = ({ name, port }: NetworkPort): string => withNumber(name, port);

/** The cables between two switches are drawn as one, but for each that has a finding. */
export function bundlesOf(cables: NetworkCable[], marks: Map<string, Mark>): NetworkCable[][] {
  return [...groupBy(cables, ({ id, from, to }) => (marks.has(id) ? id : `${from} ${to}`)).values()];
}
