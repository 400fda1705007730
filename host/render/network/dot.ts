// A fabric for Graphviz. Hosts of one group that have no finding are one box.

import { groupBy } from "../../model/collections.js";
import { hostlist } from "../../model/hostlist.js";
import type { NetworkHost, NetworkReport } from "../../snapshot/generated/network.js";
import { networkSummary } from "../../wording/network.js";
import { plural } from "../../wording/words.js";
import { graph, label } from "../graphviz.js";
import { bundlesOf, type Mark, marksOf, portLabel } from "./marks.js";

const COLOURS = { error: "#c24100", warning: "#946200", info: "#0072b2" };

const marked = (mark?: Mark): string => (mark ? `, color="${COLOURS[mark.severity]}", penwidth=3` : "");

export function networkDot(report: NetworkReport): string {
  const marks = marksOf(report);
  const keys = new Map(report.switches.map(({ id }, at) => [id, `s${at}`]));
  const switches = report.switches.map(({ id, name, tier, rail }) => {
    const caption = label([name, [tier && `tier ${tier}`, rail !== null && `rail ${rail}`].filter(Boolean).join(", ")]);
    return `${keys.get(id)} [${caption}, fillcolor="#e3e8ee"${marked(marks.switches.get(id))}];`;
  });
  const ranks = [...groupBy(report.switches, ({ tier }) => tier).values()].map(
    (own) => `{ rank=same; ${own.map(({ id }) => keys.get(id)).join("; ")} }`,
  );
  const trunks = bundlesOf(report.cables, marks.cables).map(({ 0: { id, from, to, rate }, length }) => {
    const mark = marks.cables.get(id);
    return `${keys.get(to)} -- ${keys.get(from)} [x${label([mark ? rate : length > 1 ? `${length}` : ""])}${marked(mark)}];`;
  });
  const boxes = groupBy(report.hosts, (own): unknown => (marks.hosts.has(own.host) ? own : own.group));
  const hosts = [...boxes.values()].flatMap((own: NetworkHost[], at) => {
    const caption = label([hostlist(own.map(({ host }) => host)), own.length > 1 ? plural(own.length, "host") : null]);
    const ports = groupBy(
      own.flatMap((host) => host.ports),
      (port) => (own.length > 1 ? port.switch : port),
    );
    return [
      `h${at} [${caption}, fillcolor="#d9ecfb"${marked(marks.hosts.get(own[0].host))}];`,
      ...[...ports.values()].map(({ 0: port, length }) => {
        const words = length > 1 ? plural(length, "port") : portLabel(port);
        return `${keys.get(port.switch)} -- h${at} [x${label([words])}${marked(marks.cables.get(port.cable))}];`;
      }),
    ];
  });
  const unnamed = [...groupBy(report.unnamed, (port) => port.switch)].flatMap(([id, own], at) => [
    `u${at} [${label([`${own.length} with no host`])}, style=dashed];`,
    `${keys.get(id)} -- u${at} [style=dashed${marked(own.map(({ cable }) => marks.cables.get(cable)).find(Boolean))}];`,
  ]);
  return graph(
    "network",
    `fontname="Helvetica", labelloc=t, ranksep=1.5, splines=line, ${label([networkSummary(report)])}`,
    ['edge [fontname="Helvetica", fontsize=9, color="#8793a0"];', ...[switches, ranks, trunks, hosts, unnamed].flat()],
  );
}
