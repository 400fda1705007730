import { groupsOf } from "../../../model/collections.js";
import { listOf } from "../../../wording/words.js";
import type { FleetRule, HostsFault } from "../rule.js";
import type { PodMember } from "./domains.js";
import { findPods, hostsOf, POD_IDS } from "./domains.js";

function findDuplicates(members: PodMember[]): HostsFault[] {
  const sharedServers = groupsOf(members, ({ server }) => server).filter((group) => hostsOf(group).length > 1);
  const told = new Set(sharedServers.flat());
  const numbered = members.filter((member) => member.sdid !== undefined && !told.has(member));
  const sharedIds = groupsOf(numbered, ({ sdid }) => sdid).filter((group) => group.length > 1);
  const finding = (group: PodMember[], what: string): HostsFault => ({
    severity: "error",
    hosts: hostsOf(group),
    message: `In SuperPoD ${group[0].pod}, ${what} used more than once, by ${listOf(hostsOf(group))}`,
  });
  return [
    ...sharedServers.map((group) => finding(group, `server id ${group[0].server} is`)),
    ...groupsOf(sharedIds, (group) => `${hostsOf(group)}`).map((groups) =>
      finding(
        groups.flat(),
        groups.length > 1 ? `${groups.length} device ids (SDID) are` : `device id (SDID) ${groups[0][0].sdid} is`,
      ),
    ),
  ];
}

export const duplicatePodIdRule: FleetRule<"duplicate-pod-id"> = {
  name: "duplicate-pod-id",
  scope: "fleet",
  text: {
    finds: "In a fleet: a server id or device id (SDID) that is used twice in one SuperPoD.",
    severity: "error",
    cost: "Collectives across these servers fail to start.",
    remedy: "Give each server an id of its own in its management controller.",
  },
  notes: [POD_IDS],
  run: (nodes) => findPods(nodes).flatMap(findDuplicates),
};
