// Each node is held to the majority of its model, in one kind of setting for each rule.

import type { Machine } from "../../../core/machine.js";
import { groupBy } from "../../../model/collections.js";
import { compareVersions } from "../../../model/versions.js";
import { plural } from "../../../wording/words.js";
import type { Fault, FleetRule, OwnPolicy, RuleText } from "../rule.js";
import type { Topic } from "./settings.js";
import { isVersion, SETTINGS, settingFaults, valuesIn } from "./settings.js";

/** The good values of what is on or off, and of ports. Rates and versions are better the higher they are. */
const GOOD = ["off", "ACTIVE"];
const betterFirst = (a: string, b: string): number => +GOOD.includes(b) - +GOOD.includes(a) || compareVersions(b, a);

const LAYERS = ["InfiniBand", "Ethernet"];

interface Majority {
  value: string;
  nodes: number;
  /** A value that every node has somewhere is no oddity. */
  everywhere: string[];
}

function findMajorities(groups: [Map<string, string[]>, number][]): Map<string, Majority> {
  const held = groups.flatMap(([values, nodes]) => [...values].map(([like, own]) => ({ like, own, nodes })));
  const total = (items: { nodes: number }[]): number => items.reduce((sum, { nodes }) => sum + nodes, 0);
  return new Map(
    [...groupBy(held, ({ like }) => like)].map(([like, holders]) => {
      const byValue = groupBy(
        holders.flatMap(({ own, nodes }) => own.map((value) => ({ value, nodes }))),
        ({ value }) => value,
      );
      const counts = [...byValue]
        .map(([value, items]) => ({ value, nodes: total(items) }))
        .sort((a, b) => b.nodes - a.nodes || betterFirst(a.value, b.value));
      return [
        like,
        { ...counts[0], everywhere: counts.flatMap(({ value, nodes }) => (nodes === total(holders) ? value : [])) },
      ];
    }),
  );
}

function peerRule<const Own extends Topic>(
  topic: Own,
  what: string,
  sameAs: string[],
  text: Pick<RuleText, "cost" | "remedy"> & Partial<RuleText>,
): FleetRule<`peer-${Own}`> {
  return {
    name: `peer-${topic}`,
    scope: "fleet",
    text: {
      finds: `In a fleet: a node unlike most of its model in ${what}.`,
      severity: "warning",
      ...text,
    },
    notes: [SETTINGS],
    sameAs,
    amongPeers(nodes) {
      const groups = [...groupBy(nodes, (node) => SETTINGS.of(node))].map(([note, alike]) => ({
        values: valuesIn(note, topic),
        alike,
      }));
      const majorities = findMajorities(groups.map(({ values, alike }) => [values, alike.length]));
      const outvoted = (like: string, value: string): Majority | undefined => {
        const majority = majorities.get(like);
        // Any other version or link layer is a difference, but a port that is faster, or ACS that is off, is no fault.
        const isOdd =
          majority &&
          (isVersion(topic) || LAYERS.includes(value)
            ? value !== majority.value
            : betterFirst(value, majority.value) > 0);
        return isOdd && !majority.everywhere.includes(value) ? majority : undefined;
      };
      const faultsOf = (machine: Machine, policy: OwnPolicy): Fault[] =>
        settingFaults(machine, policy, topic, (setting) => {
          const usual = outvoted(setting.like, setting.value);
          return (
            usual && {
              severity: setting.isRail ? "error" : "warning",
              expected: usual.value,
              against: `${plural(usual.nodes, "node has", "nodes have")} ${usual.value}`,
            }
          );
        });
      const odd = groups.filter(({ values }) =>
        [...values].some(([like, own]) => own.some((value) => outvoted(like, value))),
      );
      return odd.flatMap(({ alike }) => alike.map((node): [typeof node, typeof faultsOf] => [node, faultsOf]));
    },
  };
}

const UNLIKE = "It differs from its peers in speed and in bugs, and a job runs at the pace of its slowest node.";

export const PEER_RULES = [
  peerRule("firmware", "the firmware of a NIC or an accelerator", ["mixed-firmware"], {
    cost: UNLIKE,
    remedy: "Flash the cards to their peers' version, and reboot.",
  }),
  peerRule("driver", "the version of a driver", [], { cost: UNLIKE, remedy: "Install its peers' driver, and reboot." }),
  peerRule("bios", "the version of its BIOS", [], { cost: UNLIKE, remedy: "Update the BIOS to its peers' version." }),
  peerRule("kernel", "its kernel", [], { cost: UNLIKE, remedy: "Boot its peers' kernel." }),
  peerRule("port", "the state, rate or link layer of an RDMA port", ["rdma-port", "expect-ports"], {
    severity: "error on a rail; else warning",
    cost: "Collectives across nodes stall, or run at this port's pace.",
    remedy: "Check the cable, the transceiver, the switch port and the link type.",
  }),
  peerRule("acs", "ACS", ["acs"], {
    cost: "With ACS on, peer traffic detours through the root complex.",
    remedy: "Give it its peers' firmware settings and boot scripts.",
  }),
  peerRule("iommu", "IOMMU translation", ["iommu"], {
    cost: "With translation, peer copies over PCIe may fail or slow down.",
    remedy: "Give it its peers' kernel command line.",
  }),
];
