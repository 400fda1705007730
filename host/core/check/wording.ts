// The core's findings, each as a sentence with its evidence.
import { Case, Rule } from "../../../assembly/layout-check.js";
import { hex } from "../address.js";
import { classNames, connectionBetween, readConnections } from "../connection.js";
import { formatSpeed } from "../link-speed.js";
import type { MachineNode } from "../node.js";
import { libraryNames } from "../pack-nodes.js";
import { describeCliques, describeFabric } from "../vendor-fields.js";
import {
  brief,
  capitalized,
  formatBandwidth,
  formatLink,
  linkSubject,
  listOf,
  located,
  mention,
  mentionWithLoad,
  plural,
} from "../words.js";
import { type RawFinding, rdmaPorts, type Subject } from "./inspect.js";
import { RULES, ruleName } from "./rules.js";

/** `who` names all of the finding's devices; `first` is the first of them. */
type Wording = (first: Subject, who: string, finding: RawFinding) => string;

const otherNode = ({ node, other }: Subject): MachineNode => node.machine.nodes[other];

function attributeOf({ part }: MachineNode, name: string, code: number): string {
  return `${part.attributes?.find((attribute) => attribute.name === name)?.value ?? `code ${code}`}`;
}

const linkWidth: Wording = ({ node, have, want }, _, { variant }) => {
  const { speed = null, capableSpeed = null } = node.link ?? {};
  const isSlowToo = speed !== null && speed < (capableSpeed ?? 0);
  const [now, most] = [formatLink(isSlowToo ? speed : null, have), formatLink(isSlowToo ? capableSpeed : null, want)];
  const doubt =
    variant === Case.Idle
      ? "; it is at idle speed, so retest under load"
      : variant === Case.Doubtful
        ? "; it may be wired so"
        : "";
  return `${linkSubject(node)} runs at ${now}, though both ends can do ${most}${doubt}`;
};

const acs: Wording = (_first, _who, { subjects }) => {
  const ports = subjects.map(({ node, have }) => {
    const devices = node.subtree.filter((below) => below.isEndpoint && below.matters).map(located);
    return `${node.address} (control 0x${hex(have, 4)}) above ${listOf(devices, 2)}`;
  });
  return `ACS redirects peer traffic at ${plural(ports.length, "switch port")}: ${listOf(ports, 6)}`;
};

const npuLink: Wording = ({ node, have, want }, who) => {
  const words = readConnections(node.machine).flatMap(({ a, b, link }) =>
    a === node || b === node ? `${link ?? "unknown"} to ${brief(a === node ? b : a)}` : [],
  );
  const what =
    have < want
      ? `fabric links to ${plural(have, "NPU")}, where siblings have ${want}`
      : "fabric links of a lesser kind than siblings have";
  return `${who}: ${what} (${brief(node)} has ${listOf(words, 15)})`;
};

const rdmaPort: Wording = ({ have, want }, _, { subjects, variant }) => {
  const ports = subjects.map(({ node, other }) => {
    const { state, physicalState } = rdmaPorts(node).find(({ number }) => number === other) ?? {};
    const name = node.part.interfaces?.find(({ type }) => type === "rdma")?.name;
    return `${name} port ${other} on ${located(node)}${variant === Case.PortDown ? ` is ${[state, physicalState].filter(Boolean).join(", ")}` : ""}`;
  });
  if (variant === Case.PortDown) return `RDMA ${listOf(ports)}; ${have} of the ${want} ports of this role are up`;
  return `RDMA ${listOf(ports)}: ${have / 1000} Gb/s, where others of this role run at ${want / 1000} Gb/s`;
};

const contradiction: Wording = (_first, _who, { subjects }) => {
  const pairs = subjects.map((subject) => {
    const { stated, classes = 0 } = connectionBetween(subject.node, otherNode(subject)) ?? {};
    return `${located(subject.node)} to ${brief(otherNode(subject))} is ${stated?.word} by ${stated?.source}, but ${classNames(classes).join(" or ")} in the tree`;
  });
  return listOf(pairs, 3);
};

const WORDINGS: Record<Rule, Wording> = {
  [Rule.LinkWidth]: linkWidth,
  [Rule.LinkSpeed]: ({ node, have, want }) =>
    `${linkSubject(node)} runs at ${formatSpeed(have)}, though both ends can do ${formatSpeed(want)}`,
  [Rule.Bottleneck]: (first, who) =>
    `${linkSubject(otherNode(first))} carries ${formatBandwidth(first.have)}, less than the ${formatBandwidth(first.want)} of ${who} below it`,
  [Rule.Acs]: acs,
  [Rule.Iommu]: ({ node }, who) => `${who}: the IOMMU translates DMA (group type ${node.part.iommuType})`,
  [Rule.DeviceLost]: (_, who) => `${who}: still listed, but not answering, as if fallen off the bus`,
  [Rule.NoDriver]: (_, who) => `${who}: no driver is bound`,
  [Rule.NotListed]: ({ have }, who) => `${who} is on the bus, but ${libraryNames(have).join(" or ")} does not list it`,
  [Rule.Nvlink]: ({ have, want }, who, { variant }) =>
    variant === Case.LikeSiblings
      ? `${who}: ${have} of ${want} NVLinks up, on every GPU alike; look at the NVSwitches`
      : `${who}: ${plural(have, "NVLink")} up, where siblings have ${want}${variant === Case.Doubtful ? "; it may have no bridge" : ""}`,
  [Rule.NpuHealth]: ({ node, have }, who) => `${who} reports its health as: ${attributeOf(node, "Health", have)}`,
  [Rule.NpuNetwork]: ({ node, have }, who, { variant }) =>
    `${who}: the network port's probe says "${attributeOf(node, "Network port", have)}"${variant === Case.Doubtful ? "; its address may not be set" : ""}`,
  [Rule.NpuLink]: npuLink,
  [Rule.HccsLanes]: (_, who) => who,
  [Rule.FabricState]: ({ node }, who) => `${who}: ${describeFabric(node.part.fabric)}`,
  [Rule.CliqueSplit]: (first, who) =>
    `${who}: ${describeCliques(first.node.part.fabric)}; but ${brief(otherNode(first))} is ${describeCliques(otherNode(first).part.fabric)}`,
  [Rule.RdmaPort]: rdmaPort,
  [Rule.Numa]: ({ want }, who) => `${who}: no NUMA node, though ${want} nodes have CPUs`,
  [Rule.NearNic]: ({ have, want }, who) =>
    `${who}: no RDMA NIC nearby, though ${have} of the ${want} of this model have one`,
  [Rule.PcieErrors]: ({ node, have }, _, { variant }) =>
    `${mentionWithLoad(node)} has logged ${plural(have, `uncorrected ${variant === Case.FatalErrors ? "fatal" : "non-fatal"} PCIe error`)} since boot`,
  [Rule.Contradiction]: contradiction,
};

export function nameAll(nodes: MachineNode[]): string {
  return nodes.length === 1 ? mention(nodes[0]) : listOf(nodes.map(located));
}

export function wordFault(finding: RawFinding): string {
  const who = nameAll(finding.subjects.map(({ node }) => node));
  return capitalized(WORDINGS[finding.rule](finding.subjects[0], who, finding));
}

export function wordGap({ rule, variant, subjects }: RawFinding): string {
  const names = listOf([...new Set(subjects.map(({ node }) => brief(node.cardDevice)))], 4);
  if (variant === Case.Idle) return `${names}: below full speed, as when idle; only a test under load can tell`;
  if (variant === Case.Emulated) return "in a virtual machine, the links above a device are made up";
  return variant === Case.Asleep ? `${names}: asleep, and left so` : `${names}: needs ${RULES[ruleName(rule)].needs}`;
}
