// How messages name things.

import type { MachineNode, NodeRole } from "../core/machine.js";
import { distinct, groupBy, groupsOf } from "../model/collections.js";
import type { Port } from "../model/facts.js";
import { formatSpeed } from "../model/link-speed.js";
import { isUp } from "../model/ports.js";
import { formatList } from "../model/ranges.js";
import type { AttributeSummary, DeviceSummary, LinkSummary } from "../snapshot/generated/common.js";
import type { FleetReport } from "../snapshot/generated/fleet.js";
import type { PathReport } from "../snapshot/generated/path.js";

const KIND_NOUNS = {
  gpu: "GPU",
  npu: "NPU",
  accelerator: "accelerator",
  nic: "NIC",
  storage: "drive",
  other: "device",
};
const ROLE_NOUNS: Record<NodeRole, string> = {
  endpoint: "device",
  "host-bridge": "host bridge",
  "numa-node": "NUMA node",
  "root-port": "root port",
  switch: "switch",
  "downstream-port": "downstream port",
  "pci-bridge": "PCI bridge",
  bridge: "bridge",
};

export function noun(node: MachineNode): string {
  if (node.isFabricSwitch) return "NVSwitch";
  if (node.isVirtualFunction) return "virtual function";
  if (node.isInsideGpu) return "GPU's bridge";
  return node.isEndpoint ? KIND_NOUNS[node.kind] : ROLE_NOUNS[node.role];
}

/** "GPU in slot 12 (0000:26:00.0, NVIDIA H100 SXM5)": enough to find the part, in the rack or in sysfs. */
export function mention(node: MachineNode): string {
  const { slot, address } = node;
  const isPort = node.role.endsWith("-port");
  const place = slot && !isPort ? `in slot ${slot.name}` : address && `at ${address}`;
  const details = [slot && !isPort && address, node.part.unit && `chip ${node.part.unit}`, node.name].filter(Boolean);
  return `${place ? `${noun(node)} ${place}` : node.label || noun(node)}${details.length > 0 ? ` (${details.join(", ")})` : ""}`;
}

/** An NVSwitch's label is only a number among the chipset's. */
const title = (node: MachineNode): string => (node.isFabricSwitch ? "" : node.label);

/** "GPU3", or "switch 0000:21:00.0". */
export function brief(node: MachineNode): string {
  return title(node) || `${noun(node)} ${node.address ?? node.numa ?? ""}`.trim();
}

/** "GPU3 in slot 12 (0000:26:00.0)": for lists. */
export function located(node: MachineNode): string {
  const where = node.slot ? ` in slot ${node.slot.name}` : "";
  return `${title(node) || noun(node)}${where}${node.address ? ` (${node.address})` : ""}`;
}

/** "GPU in slot 3 (…)", or "GPU0, GPU1" for several. */
export function subject(nodes: MachineNode[]): string {
  return nodes.length === 1 ? mention(nodes[0]) : listOf(nodes.map(brief));
}

/** For a node that speaks for a link: the card on it, or the switch whose uplink it is. */
export function linkSubject(owner: MachineNode): string {
  const device = owner.cardDevice;
  return device.isEndpoint ? mention(device) : `the uplink of the ${mentionWithLoad(device)}`;
}

/** A switch or a port is found by what hangs from it. */
export function mentionWithLoad(node: MachineNode): string {
  const devices = node.isEndpoint ? [] : node.subtree.filter(({ isImportant }) => isImportant);
  if (devices.length === 0) return mention(node);
  return `${mention(node)} above ${listOf(devices.map(devices.length > 2 ? brief : located), 4)}`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** "a, b, c and 5 more". */
export function listOf(items: string[], most = 8): string {
  return items.length > most + 1
    ? `${items.slice(0, most).join(", ")} and ${items.length - most} more`
    : items.join(", ");
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function formatBandwidth(megabytes: number): string {
  return `${Number((megabytes / 1000).toFixed(megabytes < 1000 ? 2 : 1))} GB/s`;
}

/** "16 GT/s x8", with what is known of the two. */
export function formatLink(speed: number | null, width: number | null): string {
  return [speed && formatSpeed(speed), width && `x${width}`].filter(Boolean).join(" ");
}

export function nameAll(nodes: MachineNode[]): string {
  return nodes.length === 1 ? mention(nodes[0]) : listOf(nodes.map(located));
}

/** "GPU0, GPU1: needs…": a rule's reason for not checking these. */
export function aboutSome(nodes: MachineNode[], why: string): string {
  return `${listOf(distinct(nodes.map((node) => brief(node.cardDevice))), 4)}: ${why}`;
}

/** Of a device that is lost. */
export function notAnswering(node: MachineNode | undefined): string {
  const because = node?.part.lostBecause;
  return because ? `not answering: ${because}` : "not answering, as if fallen off the bus";
}

export const ASLEEP = "asleep, and left so";

export const BOTH_ENDS = "the trained link and the most that both of its ends can do (sysfs, or lspci -vvv as root)";

/** As `path` takes them: `cuda:0`. */
export function indexNames(indices: Record<string, number | undefined>): string[] {
  return Object.entries(indices).map(([library, index]) => `${library}:${index}`);
}

const isBelow = (value: number | null, most: number | null): boolean => (value ?? Infinity) < (most ?? 0);

/** Narrower or slower than both of its ends could be. An accelerator that only idles is not. */
export function isDegraded(link: LinkSummary): boolean {
  const isSlow = isBelow(link.generation, link.capableGeneration) && !isBelow(link.bandwidth, link.loadedBandwidth);
  return !link.internal && (isSlow || isBelow(link.width, link.capableWidth));
}

/** "16 GT/s x8 (of 32 GT/s x16)", or without the brackets where there is little room. */
export function linkText(link: LinkSummary | null, isBrief = false): string {
  if (!link) return "";
  if (link.internal) return "internal link";
  const now = formatLink(link.generation, link.width);
  const capable = formatLink(link.capableGeneration, link.capableWidth);
  if (!now) return link.bandwidth ? formatBandwidth(link.bandwidth) : capable && `up to ${capable}`;
  if (isBrief) return now;
  if (isDegraded(link)) return `${now} (of ${capable})`;
  return isBelow(link.generation, link.capableGeneration) ? `${now} (idle, of ${capable})` : now;
}

export const SEVERITY_SIGNS = { error: "×", warning: "!", info: "i" };

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.max(0, Math.floor(Math.log2(bytes) / 10)));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["bytes", "KiB", "MiB", "GiB"][power]}`;
}

/** "64 GiB", "132 SMs (in MIG mode)". */
export function attributeValue({ value, unit, note }: AttributeSummary): string {
  if (value === null) return note ?? "unknown";
  const isSize = (unit === "bytes" || unit === "B") && Number(value) > 0;
  return `${isSize ? formatBytes(Number(value)) : `${value}${unit ? ` ${unit}` : ""}`}${note ? ` (${note})` : ""}`;
}

/** What a job's settings call a NIC, where that is not its label. */
export function interfaceName({ kind, label, rdma, interfaces }: DeviceSummary): string | undefined {
  return kind === "nic" ? ([rdma, interfaces[0]].find((name) => name && name !== label) ?? undefined) : undefined;
}

/** "GPU3", or "NIC9 (mlx5_7)". */
export function deviceTitle(device: DeviceSummary): string {
  const name = interfaceName(device);
  return name ? `${device.label} (${name})` : device.label;
}

export const MADE_UP = "in a virtual machine, the links above a device are made up";

export const NOTHING_COMPARED = "nothing could be compared: the two have no evidence in common";
export const NOTHING_CHECKED = "nothing could be checked: no rule has its evidence";

export function fleetSummary({ nodes, groups, outliers }: FleetReport): string {
  return `${plural(nodes, "node")} in ${plural(groups.length, "group")}, ${plural(outliers.length, "outlier")}`;
}

export const formatGigabytes = (gigabytes: number): string => formatBandwidth(gigabytes * 1000);

/** "GPU0-3,6". */
export function foldLabels(nodes: { label: string }[]): string {
  const byPrefix = groupBy(nodes, ({ label }) => label.replace(/\d+$/, ""));
  return [...byPrefix]
    .map(
      ([prefix, own]) =>
        prefix + formatList(own.flatMap(({ label }) => (label === prefix ? [] : Number(label.slice(prefix.length))))),
    )
    .join(", ");
}

/** "8 x NVIDIA H100 SXM5". */
export function countParts(devices: MachineNode[]): string[] {
  const nameOf = (node: MachineNode): string =>
    node.deviceId === null && !node.part.model
      ? `${node.name} ${node.isRdmaNic ? "RDMA " : ""}${noun(node)}`.trim()
      : node.name || noun(node);
  return groupsOf(devices, nameOf).map((own) => `${own.length} x ${nameOf(own[0])}`);
}

/** "port 1 ACTIVE, 400 Gb/s InfiniBand". */
export function describePort(port: Port): string {
  const rate = [isUp(port) !== false && port.gigabits && `${port.gigabits} Gb/s`, port.linkLayer]
    .filter(Boolean)
    .join(" ");
  return [`port ${port.number} ${port.state ?? "in an unknown state"}`, rate].filter(Boolean).join(", ");
}

/** What a benchmark found on a path, and how the ports of the NICs at its ends are. */
export function observedTexts({ from, to, measured }: PathReport): string[] {
  const ways = [
    measured?.forth && `${formatGigabytes(measured.forth)} to ${to.label}`,
    measured?.back && `${formatGigabytes(measured.back)} back`,
  ].filter(Boolean);
  return [
    ...(measured
      ? [
          `Measured ${ways.join(" and ")}${measured.allowed ? `, where the wiring allows ${formatGigabytes(measured.allowed)}` : ""}.`,
        ]
      : []),
    ...[from, to].flatMap(({ label, rdma, ports = [] }) =>
      ports.length > 0 ? `${rdma ?? label}: ${ports.join("; ")}.` : [],
    ),
  ];
}

/** `2026-12-22 09:00`, in UTC. */
export const minuteOf = (time: string | number): string => new Date(time).toISOString().slice(0, 16).replace("T", " ");
