import type { PathHop, PathReport } from "../../snapshot/generated/path.js";
import { formatBandwidth, linkText, plural } from "../../wording/words.js";
import { explainWords } from "./colours.js";
import { page, paint, paragraph, type Terminal } from "./terminal.js";

const isRoot = (hop: PathHop | undefined): boolean => hop?.role === "host-bridge" || hop?.role === "numa-node";

function betweenRoots(pcie: PathReport["pcie"]): string {
  if (pcie === "SYS") return "processor interconnect";
  return pcie === "NODE" ? "within the NUMA node" : "within or between processors";
}

function hopText(hop: PathHop): string {
  const { label, role, address, name, slot, numa, notes } = hop;
  const place = isRoot(hop) ? numa !== null && `NUMA node ${numa}` : !role.endsWith("-port") && slot && `slot ${slot}`;
  const title = [label || role.replace("-", " "), address].filter(Boolean).join(" ");
  return [title, name, place, ...notes].filter(Boolean).join(", ");
}

export function pathText(report: PathReport, terminal: Terminal): string {
  const { from, to, switches, pcie, link, hops, narrowest, bandwidth, fabricBandwidth, peerAccess } = report;
  const count = switches === null ? "switch count unknown" : plural(switches, "switch", "switches");
  const fabric =
    link && link !== pcie && `best link ${link}${fabricBandwidth ? ` at ${formatBandwidth(fabricBandwidth)}` : ""}`;
  const access = peerAccess !== null && `peer access ${peerAccess ? "works" : "is not possible"}`;
  const summary = [count, `PCIe class ${pcie ?? "unknown"}`, fabric, access].filter(Boolean).join(", ");

  const isUneven = hops.some((hop) => (hop.link?.loadedBandwidth ?? 0) > (narrowest?.link.loadedBandwidth ?? 0));
  const steps = hops.flatMap((hop, at) => {
    const crossesRoots = isRoot(hop) && isRoot(hops[at - 1]);
    const wire = crossesRoots ? betweenRoots(pcie) : at === 1 && switches === null ? "not known" : linkText(hop.link);
    const mark = isUneven && narrowest?.hop === at ? paint(terminal, "yellow", "  <- narrowest") : "";
    return [...(wire ? [`    | ${wire}${mark}`] : []), ...paragraph(terminal, hopText(hop), "  ", 6)];
  });
  const loaded = narrowest?.link.loadedBandwidth;
  // Some formats give a link's bandwidth and nothing else.
  const registers = narrowest?.link.width ? `${linkText(narrowest.link)}, ` : "";
  const limit = loaded
    ? `Narrowest ${bandwidth === null ? "known " : ""}PCIe link: ${registers}${formatBandwidth(loaded)} each way under load, ${isUneven ? `above ${narrowest.address}` : "and none is wider"}.`
    : "No PCIe link on this path has a known speed.";
  return page([
    paragraph(terminal, `${from.label} to ${to.label}: ${summary}`).map((line) => paint(terminal, "bold", line)),
    steps,
    paragraph(terminal, limit),
    explainWords(terminal, [pcie, link]),
  ]);
}
