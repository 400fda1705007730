import { expandHosts } from "../../model/hostlist.js";
import { identifyHosts } from "../../model/hosts.js";
import { InputError, naming } from "../../snapshot/errors.js";
import type { FleetReport } from "../../snapshot/generated/fleet.js";
import { listOf } from "../../wording/words.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { digest } from "./digest.js";
import { mapFabric } from "./fabric.js";
import { newestOfEach } from "./hosts.js";
import { type FleetNode, findOutliers } from "./outliers.js";

export interface FleetOptions {
  /** The hosts that should be there, in Slurm's notation: `node[001-512]`. */
  expect?: string;
  /** Seconds after which a snapshot is stale. */
  maxAge?: number;
  /** What age is counted from; the present by default. */
  now?: Date;
}

/** A node that is read when needed and then let go, so that a fleet of any size fits in memory. */
export interface FleetSource {
  name: string;
  /** Throws `InputError` if it is damaged. */
  open(): MachineInput;
}

export type Unreadable = FleetReport["unreadable"][number];

export function toUnreadable(file: string, error: unknown): Unreadable {
  if (!(error instanceof InputError)) throw error;
  return { file, reason: error.message.replace(`${file}: `, "") };
}

export function readNodes(inputs: Iterable<MachineInput | FleetSource>): {
  nodes: FleetNode[];
  unreadable: Unreadable[];
} {
  const nodes: FleetNode[] = [];
  const unreadable: Unreadable[] = [];
  for (const input of inputs) {
    const source =
      "open" in input ? input : { name: `node ${nodes.length + unreadable.length + 1}`, open: () => input };
    const load: FleetNode["load"] = () => naming(source.name, () => analyze(source.open()));
    try {
      nodes.push({ ...digest(load(), source.name), load });
    } catch (error) {
      unreadable.push(toUnreadable(source.name, error));
    }
  }
  return { nodes, unreadable };
}

export function reportFleet(
  all: FleetNode[],
  unreadable: Unreadable[],
  { expect, maxAge, now = new Date() }: FleetOptions,
): FleetReport {
  const notices: string[] = [];
  const nodes = newestOfEach(all, notices);
  const expected = expect === undefined ? [] : [...new Set(expandHosts(expect))];
  const hosts = nodes.map(({ host }) => host);
  const identify = identifyHosts([...hosts, ...expected]);
  const [present, wanted] = [hosts, expected].map((names) => new Set(names.map(identify)));
  const unexpected = expect === undefined ? [] : nodes.flatMap(({ host }) => (wanted.has(identify(host)) ? [] : host));
  if (unexpected.length > 0) notices.push(`not among the expected hosts: ${listOf(unexpected)}`);
  // A snapshot with no time cannot be shown to be fresh.
  const isFresh = ({ time }: FleetNode): boolean =>
    maxAge === undefined || now.getTime() - Date.parse(time ?? "") <= maxAge * 1000;
  return {
    nodes: nodes.length,
    ...findOutliers(nodes),
    unreadable,
    missing: expected.filter((host) => !present.has(identify(host))),
    stale: nodes.filter((node) => !isFresh(node)).map(({ host, time }) => ({ host, time })),
    ...mapFabric(nodes),
    notices,
  };
}

/** Groups nodes by shape, tells each odd one's difference from the majority of its model, and maps their fabrics. */
export function fleet(inputs: Iterable<MachineInput | FleetSource>, options: FleetOptions = {}): FleetReport {
  const { nodes, unreadable } = readNodes(inputs);
  return reportFleet(nodes, unreadable, options);
}
