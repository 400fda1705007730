import { hostlist } from "../../model/hostlist.js";
import type { HistoryReport } from "../../snapshot/generated/history.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import type { FleetNode } from "../fleet/digest.js";
import { byHost, timeOf } from "../fleet/hosts.js";
import type { FleetSource, Unreadable } from "../fleet/index.js";
import { readNodes } from "../fleet/index.js";
import type { MachineInput } from "../join/analyze.js";
import { Timeline } from "./timeline.js";

export interface HistoryOptions {
  policy?: Policy;
}

export function reportHistory(all: FleetNode[], damaged: Unreadable[], { policy }: HistoryOptions): HistoryReport {
  const undated = all
    .filter((node) => Number.isNaN(timeOf(node)))
    .map(({ file }) => ({ file, reason: "it has no time, so it has no place in a history" }));
  const hosts = byHost(all.filter((node) => !Number.isNaN(timeOf(node)))).map((own) =>
    own.sort((a, b) => timeOf(a) - timeOf(b)),
  );
  const events = hosts.flatMap((own) => {
    const timeline = new Timeline(own[0].host, policy);
    for (const node of own) timeline.add(node.load(), node.time as string);
    return timeline.events;
  });
  const lone = hosts.flatMap((own) => (own.length === 1 ? own[0].host : []));
  return {
    hosts: hosts.map((own) => ({
      host: own[0].host,
      snapshots: own.length,
      first: own[0].time as string,
      last: own.at(-1)?.time as string,
    })),
    events,
    unreadable: [...damaged, ...undated],
    notices:
      lone.length > 0
        ? [`there is only one snapshot of ${hostlist(lone)}, so no change can show; collect with --dated`]
        : [],
  };
}

/** What went wrong on each host, when, and whether it came back. The snapshots may come in any order. */
export function history(inputs: Iterable<MachineInput | FleetSource>, options: HistoryOptions = {}): HistoryReport {
  const { nodes, unreadable } = readNodes(inputs, options.policy);
  return reportHistory(nodes, unreadable, options);
}
