import type { MachineNode } from "../../core/machine.js";
import { CLIQUE_TYPES, describeCliques, fabricStanding, hasMembership, isRealCluster } from "../../model/fabric.js";
import { describePodPosition, isInPod } from "../../model/pods.js";
import type { FabricPathReport, PathEnd } from "../../snapshot/generated/fabric-path.js";
import { Health } from "../check/usable.js";
import { findDevice } from "../find-device.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { machineNotices, softwareNotices } from "../notices.js";
import { nearestNic } from "../place/index.js";
import { toFinding } from "../rules/run.js";
import { summarizeDevice } from "../summaries.js";

type Answer = Pick<FabricPathReport, "link" | "operations" | "reason">;

function betweenGpus(ends: MachineNode[]): Answer {
  const [a, b] = ends.map(({ part: { fabric } }) => (hasMembership(fabric) ? fabric : undefined));
  const all = (reachable: boolean | null): Answer["operations"] => CLIQUE_TYPES.map((type) => ({ type, reachable }));
  const isOff = ({ part: { fabric } }: MachineNode): boolean =>
    hasMembership(fabric) ? !isRealCluster(fabric.cluster) : fabricStanding(fabric) !== "unknown";
  const off = ends.find(isOff);
  if (off)
    return {
      link: "network",
      operations: all(false),
      reason: `${off.label} on ${off.machine.host} is registered in no NVLink cluster`,
    };
  if (!a || !b)
    return { link: null, operations: all(null), reason: "a snapshot has no fabric information from CUDA or NVML" };
  if (a.cluster !== b.cluster)
    return { link: "network", operations: all(false), reason: "the GPUs are in different NVLink clusters" };
  const operations = CLIQUE_TYPES.map((type, at) => {
    const [own, other] = [a.cliques?.[at] ?? null, b.cliques?.[at] ?? null];
    return { type, reachable: own === null || other === null ? null : own === other };
  });
  if (operations.some(({ reachable }) => reachable))
    return { link: "NVLink", operations, reason: "the GPUs share a cluster and a clique" };
  const isKnown = operations[0].reachable === false;
  return {
    link: isKnown ? "network" : null,
    operations,
    reason: `the GPUs share a cluster, but ${isKnown ? "no clique" : "their cliques are not known"}`,
  };
}

function betweenNpus(ends: MachineNode[]): Answer {
  const [a, b] = ends.map(({ part }) => part.npu ?? {});
  const answer = (link: Answer["link"], reason: string): Answer => ({ link, operations: [], reason });
  if (isInPod(a) === false || isInPod(b) === false) return answer("network", "an NPU is in no SuperPoD");
  if (!isInPod(a) || !isInPod(b)) return answer(null, "a snapshot has no SuperPoD ids from ACL or DCMI");
  if (a.pod !== b.pod) return answer("network", "the NPUs are in different SuperPoDs");
  if (a.server === b.server) return answer(null, `both nodes claim to be server ${a.server} of SuperPoD ${a.pod}`);
  return answer("SuperPoD", `the NPUs are in SuperPoD ${a.pod}`);
}

function describeEnd(node: MachineNode): PathEnd {
  const { machine, part } = node;
  const health = new Health(machine);
  const nearest = node.isAccelerator && !node.isLost ? nearestNic(node, health) : null;
  return {
    host: machine.host,
    device: summarizeDevice(node),
    position: describeCliques(part.fabric) ?? describePodPosition(part.npu ?? {}) ?? null,
    findings: health.on([node]).map(toFinding),
    nic: nearest && {
      label: nearest.label,
      address: nearest.address,
      interface: nearest.interface,
      pcie: nearest.pcie,
    },
  };
}

/** How a device of one node reaches a device of another: by which fabric, for which operations, or else by which NICs. */
export function pathAcross(fromNode: MachineInput, from: string, toNode: MachineInput, to: string): FabricPathReport {
  const ends = [findDevice(analyze(fromNode), from), findDevice(analyze(toNode), to)];
  const areBoth = (kind: string): boolean => ends.every((node) => node.kind === kind);
  const unlike: Answer = { link: "network", operations: [], reason: "only two GPUs or two NPUs can share a fabric" };
  return {
    from: describeEnd(ends[0]),
    to: describeEnd(ends[1]),
    ...(areBoth("gpu") ? betweenGpus(ends) : areBoth("npu") ? betweenNpus(ends) : unlike),
    notices: [
      ...new Set(ends.flatMap(({ machine }) => machineNotices(machine))),
      ...ends.flatMap(({ machine }) => softwareNotices(machine).map((notice) => `${machine.host}: ${notice}`)),
    ],
  };
}
