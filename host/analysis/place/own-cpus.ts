// Each device's share of the CPUs near it, which no other device has.

import type { Machine, MachineNode } from "../../core/machine.js";
import { groupBy } from "../../model/collections.js";
import { expandList, formatList, runsOf } from "../../model/ranges.js";

/** The CPUs as whole cores. Without the machine's own word, two equal ranges are taken for the two threads of each core. */
function coresOf(cpus: number[], machine: Machine): number[][] {
  const known = new Map(
    machine.system.cpus?.flatMap(({ id, package: socket, core }) =>
      core === undefined ? [] : [[id, `${socket} ${core}`]],
    ),
  );
  if (cpus.every((cpu) => known.has(cpu))) return [...groupBy(cpus, (cpu) => known.get(cpu)).values()];
  const runs = runsOf(cpus);
  const half = cpus.length / 2;
  const isPaired = runs.length === 2 && runs[1][0] === cpus[half];
  return isPaired ? cpus.slice(0, half).map((cpu, at) => [cpu, cpus[half + at]]) : cpus.map((cpu) => [cpu]);
}

/**
 * `sharers` are all the devices that may run beside each other, so that jobs placed one by one keep apart too.
 * `allowed` are the CPUs of a job. Where those near some device are too few, all are shared out regardless of nearness.
 */
export function shareCpus(
  sharers: MachineNode[],
  allowed: string | undefined,
  notices: string[],
): Map<MachineNode, string> {
  const { machine } = sharers[0];
  const all = allowed === undefined ? (machine.system.cpus ?? []).map(({ id }) => id) : expandList(allowed);
  const permitted = new Set(all);
  const near = ({ cpus }: MachineNode): number[] =>
    cpus ? expandList(cpus).filter((cpu) => allowed === undefined || permitted.has(cpu)) : all;
  const deal = (pools: [cpus: number[], nodes: MachineNode[]][]): Map<MachineNode, string> => {
    const [shares, taken] = [new Map<MachineNode, string>(), new Set<number>()];
    // A device that is near only some of another's CPUs has the first claim on them.
    for (const [cpus, nodes] of pools.sort(([a], [b]) => a.length - b.length)) {
      const cores = coresOf(
        cpus.toSorted((a, b) => a - b),
        machine,
      ).filter((core) => !core.some((cpu) => taken.has(cpu)));
      const each = Math.floor(cores.length / nodes.length);
      for (const [at, node] of each > 0 ? nodes.entries() : []) {
        const own = cores.slice(at * each, (at + 1) * each).flat();
        for (const cpu of own) taken.add(cpu);
        shares.set(node, formatList(own));
      }
    }
    return shares;
  };
  const shares = deal(
    [...groupBy(sharers, (node) => `${near(node)}`).values()].map((nodes) => [near(nodes[0]), nodes]),
  );
  const anywhere = shares.size < sharers.length ? deal([[all, sharers]]) : shares;
  if (anywhere.size <= shares.size) return shares;
  notices.push(
    "too few of the CPUs that may be used are near each device, so they are shared out regardless of nearness",
  );
  return anywhere;
}
