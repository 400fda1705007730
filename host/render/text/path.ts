import type { PathHop, PathReport } from "../../snapshot/generated/path.js";
import { hopTitle, isRoot, narrowestHops, pathHeadline, pathRemarks, wireText } from "../../wording/paths.js";
import { explainWords } from "./colours.js";
import { findingLines } from "./diff.js";
import { page, paint, paragraph, type Terminal } from "./terminal.js";

function hopText(hop: PathHop): string {
  const { role, address, name, slot, numa, notes } = hop;
  const place = isRoot(hop) ? numa !== null && `NUMA node ${numa}` : !role.endsWith("-port") && slot && `slot ${slot}`;
  const title = [hopTitle(hop), address].filter(Boolean).join(" ");
  return [title, name, place, ...notes].filter(Boolean).join(", ");
}

export function pathText(report: PathReport, terminal: Terminal): string {
  const { pcie, link, hops } = report;
  const narrowest = narrowestHops(report);
  const steps = hops.flatMap((hop, at) => {
    const wire = wireText(report, at);
    const mark = narrowest.includes(at) ? paint(terminal, "yellow", "  <- narrowest") : "";
    return [...(wire ? [`    | ${wire}${mark}`] : []), ...paragraph(terminal, hopText(hop), "  ", 6)];
  });
  return page([
    paragraph(terminal, pathHeadline(report)).map((line) => paint(terminal, "bold", line)),
    steps,
    pathRemarks(report).flatMap((text) => paragraph(terminal, text)),
    findingLines(terminal, report.findings ?? []),
    explainWords(terminal, [pcie, link]),
  ]);
}
