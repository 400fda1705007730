// What can be set or flashed on a node, and should be alike on its peers.

import type { Machine, MachineNode } from "../../../core/machine.js";
import { distinct, groupBy, groupsOf } from "../../../model/collections.js";
import { isUp } from "../../../model/ports.js";
import { noun } from "../../../wording/devices.js";
import { placeOf } from "../../places.js";
import { acsOf, iommuOf, peerPorts, peersOf } from "../devices.js";
import { Note } from "../note.js";
import { lacksRdmaDevice, rolePorts } from "../rdma-roles.js";
import type { Fault, OwnPolicy } from "../rule.js";
import type { VersionTopic } from "../versions.js";
import {
  biosOf,
  boardOf,
  driverVersionOf,
  firmwareOf,
  flashedCards,
  kernelOf,
  VERSION_TITLES,
  wantedVersions,
} from "../versions.js";

export type Topic = VersionTopic | "port" | "acs" | "iommu";

export interface Setting {
  topic: Topic;
  /** Equal for the settings that should agree. */
  like: string;
  title: string;
  value: string;
  /** None where it is the whole machine's. */
  nodes: MachineNode[];
  /** Jobs across nodes depend on it. */
  isRail?: boolean;
}

function settingsOf(machine: Machine): Setting[] {
  const settings: Setting[] = [];
  const add = (
    topic: Topic,
    like: string,
    title: string,
    value: string | undefined,
    nodes: MachineNode[] = [],
    isRail?: boolean,
  ): void => {
    if (value !== undefined) settings.push({ topic, like, title, value, nodes, isRail });
  };
  const peers = peersOf(machine);
  for (const node of flashedCards(machine)) add("firmware", boardOf(node), "firmware", firmwareOf(node), [node]);
  for (const [node] of groupsOf(peers, ({ vendorId, kind }) => `${vendorId} ${kind}`))
    add("driver", `${node.vendorId} ${node.kind}`, `the ${noun(node)} driver`, driverVersionOf(node));
  add("bios", "", "the BIOS", biosOf(machine));
  add("kernel", "", "the kernel", kernelOf(machine));
  for (const port of rolePorts(machine)) {
    const { node, number, linkLayer, gigabits, isRail } = port;
    const addPort = (title: string, value: string | undefined): void =>
      add("port", `${placeOf(node)} ${number} ${title}`, `port ${number}'s ${title}`, value, [node], isRail);
    addPort("state", isUp(port) ? "ACTIVE" : "not active");
    addPort("link layer", linkLayer);
    addPort("rate", isUp(port) && gigabits ? `${gigabits} Gb/s` : undefined);
  }
  for (const node of peers.filter(lacksRdmaDevice))
    add("port", `${placeOf(node)} 1 state`, "port 1's state", "absent (no RDMA device)", [node], true);
  for (const [state, nodes] of groupBy(peerPorts(machine), acsOf)) add("acs", "", "ACS", state, nodes);
  for (const [state, nodes] of groupBy(peers, iommuOf)) add("iommu", "", "IOMMU translation", state, nodes);
  return settings;
}

/** One text, so that the thousands of nodes that are set alike are told to be by one comparison. */
export const SETTINGS = new Note("settings", (machine) =>
  distinct(settingsOf(machine).map(({ topic, like, value }) => JSON.stringify([topic, like, value])))
    .sort()
    .join(),
);

/** The values that a note holds for each of a topic's settings. */
export function valuesIn(note: string, wanted: Topic): Map<string, string[]> {
  const all: [Topic, string, string][] = JSON.parse(`[${note}]`);
  const own = groupBy(
    all.filter(([topic]) => topic === wanted),
    ([, like]) => like,
  );
  return new Map([...own].map(([like, entries]) => [like, entries.map(([, , value]) => value)]));
}

export const isVersion = (topic: Topic): topic is VersionTopic => topic in VERSION_TITLES;

/** One fault for each value of the settings that `odd` has words for. What a policy expects is left to it. */
export function settingFaults(
  machine: Machine,
  policy: OwnPolicy,
  topic: Topic,
  odd: (setting: Setting) => (Pick<Fault, "severity" | "expected"> & { against: string }) | undefined,
): Fault[] {
  return settingsOf(machine).flatMap((setting): Fault[] => {
    const { title, value, nodes } = setting;
    const found = setting.topic === topic && odd(setting);
    if (
      !found ||
      (isVersion(topic) ? wantedVersions(policy, topic, nodes).length > 0 : topic !== "port" && policy.system?.[topic])
    )
      return [];
    const { against, ...fault } = found;
    const say = (who: string): string => `${nodes.length > 0 ? `${who}: ` : ""}${title} is ${value}; ${against}`;
    return [
      { ...fault, nodes, key: `${title} ${value} ${fault.expected}`, seen: value, alike: `${title} ${value}`, say },
    ];
  });
}
