// The words for the hops of a path, in the text and on the page.
import type { PathHop, PathReport } from "../snapshot/generated/path.js";
import { formatBandwidth, linkText, plural } from "./words.js";

export const isRoot = (hop?: PathHop): boolean => hop?.role === "host-bridge" || hop?.role === "numa-node";

/** "GPU3", or "root port". */
export const hopTitle = ({ label, role }: Pick<PathHop, "label" | "role">): string => label || role.replace("-", " ");

export function betweenRoots(pcie: PathReport["pcie"]): string {
  if (pcie === "SYS") return "processor interconnect";
  return pcie === "NODE" ? "within the NUMA node" : "within or between processors";
}

/** What leads to the hop at this index. */
export function wireText({ hops, pcie, switches }: PathReport, at: number): string {
  if (isRoot(hops[at]) && isRoot(hops[at - 1])) return betweenRoots(pcie);
  return at === 1 && switches === null ? "not known" : linkText(hops[at].link);
}

export function switchCount({ switches }: PathReport): string {
  return switches === null ? "switch count unknown" : plural(switches, "switch", "switches");
}

/** The index of the hop whose link is narrower than some other, if one is. */
export function narrowestHop({ hops, narrowest }: PathReport): number | undefined {
  const least = narrowest?.link.loadedBandwidth ?? 0;
  return hops.some(({ link }) => (link?.loadedBandwidth ?? 0) > least) ? narrowest?.hop : undefined;
}

export function narrowestText(path: PathReport): string {
  const { narrowest, bandwidth } = path;
  const loaded = narrowest?.link.loadedBandwidth;
  if (!loaded) return "No PCIe link on this path has a known speed.";
  // Some formats give a link's bandwidth and nothing else.
  const registers = narrowest.link.width ? `${linkText(narrowest.link)}, ` : "";
  const where = narrowestHop(path) === undefined ? "and none is wider" : `above ${narrowest.address}`;
  return `Narrowest ${bandwidth === null ? "known " : ""}PCIe link: ${registers}${formatBandwidth(loaded)} each way under load, ${where}.`;
}
