import { describe } from "../../analysis/describe.js";
import { digest } from "../../analysis/fleet/digest.js";
import { mapFabric } from "../../analysis/fleet/fabric.js";
import { analyze, type MachineInput } from "../../analysis/join/analyze.js";
import { matrix } from "../../analysis/matrix.js";
import { machineNotices } from "../../analysis/notices.js";
import type { Machine } from "../../core/machine.js";
import { CLIQUE_TYPES } from "../../model/fabric.js";
import { InputError } from "../../snapshot/errors.js";
import { Picture, type Theme } from "../picture/index.js";
import { blockTopology } from "./blocks.js";
import { devicesCsv, pairsCsv } from "./csv.js";
import { dotGraph } from "./dot.js";
import type { Exported } from "./exported.js";
import { gresConf } from "./gres.js";
import { nodeName } from "./hostlist.js";
import { ncclXml } from "./nccl.js";

export type { Exported };

export const EXPORT_FORMATS = ["svg", "dot", "csv", "csv-pairs", "nccl", "gres", "topology"] as const;

export interface ExportOptions {
  format: (typeof EXPORT_FORMATS)[number];
  /** For svg, dot and csv: every PCI function, not only accelerators, NICs and drives. */
  all?: boolean;
  /** For svg. */
  theme?: Theme;
}

/** One at a time, so that a fleet is never in memory as a whole. */
function* each<From, To>(items: Iterable<From>, convert: (item: From) => To): Generator<To> {
  for (const item of items) yield convert(item);
}

function onlyOne(machines: Iterable<Machine>, format: string): Machine {
  const [machine, second] = machines;
  if (second)
    throw new InputError(`${format} describes one machine; to join files of one machine, use \`import\` first`);
  return machine;
}

function blocks(machines: Iterable<Machine>): Exported {
  const nodes = [...each(machines, (machine) => digest(machine, nodeName(machine.host)))];
  const { cliques, superPods, fabricFindings } = mapFabric(nodes);
  // The first type is the one that NVML calls the clique.
  const reaching = cliques.filter(({ type }) => type === CLIQUE_TYPES[0]);
  const domains = [
    ...reaching.map(({ cluster, id, hosts }) => ({ title: `cluster ${cluster}, clique ${id}`, hosts })),
    ...superPods.map(({ id, hosts }) => ({ title: `SuperPoD ${id}`, hosts })),
  ];
  const { text, notices } = blockTopology(
    domains,
    nodes.map(({ host }) => host),
  );
  return { text, notices: [...notices, ...fabricFindings.map(({ message }) => message)] };
}

function write(machines: Iterable<Machine>, { format, all, theme = "light" }: ExportOptions): Exported | string {
  switch (format) {
    case "svg":
      return new Picture(onlyOne(machines, format), { all }).toSvg(theme);
    case "dot":
      return dotGraph(onlyOne(machines, format), { all });
    case "csv":
      return devicesCsv(each(machines, describe), all);
    case "csv-pairs":
      return pairsCsv(each(machines, (machine) => matrix(machine, { devices: all ? "all" : "default" })));
    case "nccl":
      return ncclXml(onlyOne(machines, format));
    case "gres":
      return gresConf(machines);
    case "topology":
      return blocks(machines);
    default:
      throw new InputError(`there is no format "${format}"; there are ${EXPORT_FORMATS.join(", ")}`);
  }
}

/** A machine, or for the CSV and Slurm formats several, in a format that another tool loads. */
export function exportAs(input: MachineInput | Iterable<MachineInput>, options: ExportOptions): Exported {
  const seen = { count: 0, notices: new Set<string>() };
  const machines = function* (): Generator<Machine> {
    for (const machine of each(Symbol.iterator in input ? input : [input], analyze)) {
      for (const notice of machineNotices(machine)) seen.notices.add(notice);
      seen.count++;
      yield machine;
    }
    if (seen.count === 0) throw new InputError("there is nothing to export");
  };
  const written = write(machines(), options);
  const { text, notices } = typeof written === "string" ? { text: written, notices: [] } : written;
  return { text, notices: [...notices, ...(seen.count === 1 ? seen.notices : [])] };
}
