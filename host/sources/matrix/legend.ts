// The lines below a matrix that name its NICs: `NIC0: mlx5_0`.
import { groupBy } from "../../model/collections.js";
import type { Table } from "./table.js";

const LEGEND_LINE = /^\s*(NIC\d+)\s*:\s*(.*?)\s*$/i;
/** Every name that a driver or udev gives has a digit, which the scraps of a garbled legend lack. */
const NAME = /^(?=.{3,64}$)(?=.*\d)[a-z][\w.-]*[a-z\d]$/i;
/** The legend of link words stands between, perhaps double-spaced. */
const REACH = 40;

export type Legend = Map<string, { name?: string; line: number }>;

export function readLegend(lines: string[], { span }: Table, next: Table | undefined): Legend {
  const legend: Legend = new Map();
  const end = next?.span[0] ?? lines.length;
  for (let at = span[1] + 1, last = at; at < end && at - last < REACH; at++) {
    const [, label, name] = (lines[at].length < 200 && LEGEND_LINE.exec(lines[at])) || [];
    if (!label || legend.has(label.toUpperCase())) continue;
    legend.set(label.toUpperCase(), { name: NAME.test(name) ? name : undefined, line: at + 1 });
    last = at;
  }
  // A name that was cut short may be another's.
  for (const alike of groupBy(legend.values(), ({ name }) => name).values())
    if (alike.length > 1) for (const entry of alike) entry.name = undefined;
  return legend;
}
