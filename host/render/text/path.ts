import type { PathHop, PathReport } from "../../snapshot/generated/path.js";
import { hopTitle, isRoot, narrowestHop, narrowestText, switchCount, wireText } from "../../wording/paths.js";
import { formatBandwidth, observedTexts } from "../../wording/words.js";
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
  const { from, to, pcie, link, hops, fabricBandwidth, peerAccess } = report;
  const fabric =
    link && link !== pcie && `best link ${link}${fabricBandwidth ? ` at ${formatBandwidth(fabricBandwidth)}` : ""}`;
  const access = peerAccess !== null && `peer access ${peerAccess ? "works" : "is not possible"}`;
  const summary = [switchCount(report), `PCIe class ${pcie ?? "unknown"}`, fabric, access].filter(Boolean).join(", ");

  const narrowest = narrowestHop(report);
  const steps = hops.flatMap((hop, at) => {
    const wire = wireText(report, at);
    const mark = narrowest === at ? paint(terminal, "yellow", "  <- narrowest") : "";
    return [...(wire ? [`    | ${wire}${mark}`] : []), ...paragraph(terminal, hopText(hop), "  ", 6)];
  });
  return page([
    paragraph(terminal, `${from.label} to ${to.label}: ${summary}`).map((line) => paint(terminal, "bold", line)),
    steps,
    [narrowestText(report), ...observedTexts(report)].flatMap((text) => paragraph(terminal, text)),
    findingLines(terminal, report.findings ?? []),
    explainWords(terminal, [pcie, link]),
  ]);
}
