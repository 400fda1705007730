import { bestLink, connectionBetween, isFabricUntold } from "../../core/connection.js";
import type { MachineNode } from "../../core/machine.js";
import { findPath } from "../../core/matrix.js";
import { findPlacement, type Placement } from "../../core/placement.js";
import { InputError } from "../../snapshot/errors.js";
import type { PlacedDevice, PlaceReport } from "../../snapshot/generated/place.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { plural } from "../../wording/words.js";
import { Health } from "../check/usable.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { pairMatrices } from "../matrix.js";
import { machineNotices } from "../notices.js";
import { findCandidates, findNics } from "./candidates.js";
import { environmentOf } from "./environment.js";
import { reasonsFor } from "./reasons.js";

export interface PlaceOptions {
  count: number;
  /** The accelerators that may be chosen: labels, addresses, UUIDs, or numbers and ranges (`"4-7"`). All by default. */
  free?: string[];
  /** Its waivers and severities decide which findings keep a device from being placed. */
  policy?: Policy;
}

function describeDevice({ node, port, via }: Placement["chosen"][number], { chosen }: Placement): PlacedDevice {
  const { label, name, address, cpus } = node;
  const nic = port && {
    label: port.node.label,
    name: port.node.name,
    address: port.node.address,
    interface: port.name ?? null,
    port: port.number ?? null,
    rdma: port.isRdma ?? null,
    up: port.isUp ?? null,
    gigabits: port.gigabits ?? null,
    pcie: pairMatrices(node.machine, [node, via ?? port.node]).pcie[0][1],
    sharedBy: chosen.filter((other) => other.port === port).length,
  };
  return {
    label,
    name,
    address,
    slot: node.slot?.name ?? null,
    uuid: node.part.serials?.uuid ?? null,
    numa: node.nearNuma,
    cpus,
    nic: nic ?? null,
  };
}

function describePair([a, b]: [MachineNode, MachineNode]): PlaceReport["worstPair"] {
  const connection = connectionBetween(a, b);
  const bandwidth = connection?.isFabric ? connection.bandwidth : findPath(a, b).bandwidth;
  return { from: a.label, to: b.label, link: bestLink(a, b), bandwidth };
}

function sharedUplinks(devices: MachineNode[]): PlaceReport["sharedUplinks"] {
  const below = new Map<MachineNode, string[]>();
  for (const device of devices) {
    for (let node = device.parent; node; node = node.parent) {
      if (node.isSwitch && !node.link?.internal) below.set(node, [...(below.get(node) ?? []), device.label]);
    }
  }
  return [...below]
    .filter(([, labels]) => labels.length > 1)
    .map(([{ address, link }, labels]) => ({ address, bandwidth: link?.loadedBandwidth ?? null, devices: labels }));
}

/** The port that an accelerator would send through, whatever its own health. */
export function nearestNic(node: MachineNode, health: Health): PlacedDevice["nic"] {
  const placement = findPlacement([node], new Set([node]), findNics(node.machine, health, []), 1);
  return describeDevice(placement.chosen[0], placement).nic;
}

/** The best-connected `count` accelerators, each with its nearest NIC, CPUs and NUMA node, and why. */
export function place(input: MachineInput, { count, free: names, policy }: PlaceOptions): PlaceReport {
  if (!Number.isInteger(count) || count < 1) throw new InputError("the count must be a whole number of at least 1");
  const machine = analyze(input);
  const notices: string[] = [];
  const health = new Health(machine, policy);
  const { family, free } = findCandidates(machine, health, names, notices);
  enforceLimit("accelerators", family.length, "accelerators in a placement");
  if (count > free.size) {
    throw new InputError(
      [`cannot place ${count}: only ${plural(free.size, "accelerator is", "accelerators are")} free`, ...notices].join(
        "; ",
      ),
    );
  }
  const nics = findNics(machine, health, notices);
  const placement = findPlacement(family, free, nics, count);
  const chosen = placement.chosen.map(({ node }) => node);
  const ports = placement.chosen.flatMap(({ port }) => port ?? []);
  if (ports.some(({ isUp }) => isUp === undefined))
    notices.push("this evidence does not tell whether the chosen NICs' ports are up");
  if (isFabricUntold(machine))
    notices.push("no source tells whether NVLink, HCCS or XGMI joins the devices, so only PCIe is weighed");
  if (!placement.isExact) notices.push("the placement is not exact: a better set may exist");
  const links = {
    worstPair: placement.worstPair ? describePair(placement.worstPair) : null,
    sharedUplinks: sharedUplinks(chosen),
  };
  const environment = environmentOf(chosen, family, ports, notices);
  return {
    host: machine.host,
    devices: placement.chosen.map((one) => describeDevice(one, placement)),
    exact: placement.isExact,
    setsTried: placement.tried,
    ...links,
    reasons: reasonsFor(placement, links),
    environment,
    notices: [...notices, ...machineNotices(machine)],
  };
}
