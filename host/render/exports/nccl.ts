// NCCL_TOPO_FILE. NCCL's parser takes no declaration, tab or entity, so only plain values are written, an element to a line.

import type { Health } from "../../analysis/check/usable.js";
import { cpuList } from "../../core/cpu-mask.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import { hex } from "../../model/address.js";
import { groupBy } from "../../model/collections.js";
import { GIGATRANSFERS } from "../../model/link-speed.js";
import { expandList } from "../../model/ranges.js";
import { InputError } from "../../snapshot/errors.js";
import { listOf } from "../../wording/words.js";
import type { Exported } from "./exported.js";

const LONGEST_VALUE = 255;
const PLAIN_VALUE = /^[\w.,:/ -]+$/;
/** For formats with no class code. */
const CLASSES: Record<string, number> = { gpu: 0x030200, npu: 0x120000, accelerator: 0x120000, nic: 0x020000 };
const BRIDGE_CLASS = 0x060400;
const ARCHITECTURES: Record<string, string> = {
  x86_64: "x86_64",
  aarch64: "arm64",
  arm64: "arm64",
  ppc64: "ppc64",
  ppc64le: "ppc64",
};

function lines(name: string, attributes: Record<string, unknown>, children: string[]): string[] {
  const written = Object.entries(attributes)
    .filter(
      ([, value]) =>
        value !== undefined && value !== null && PLAIN_VALUE.test(`${value}`) && `${value}`.length <= LONGEST_VALUE,
    )
    .map(([key, value]) => ` ${key}="${value}"`)
    .join("");
  return children.length === 0
    ? [`<${name}${written}/>`]
    : [`<${name}${written}>`, ...children.map((line) => `  ${line}`), `</${name}>`];
}

function affinityMask(cpus: string | undefined): string | undefined {
  const words: number[] = [];
  for (const cpu of expandList(cpus ?? "")) words[cpu >> 5] |= 1 << (cpu & 31);
  return (
    Array.from(words, (word) => hex(word >>> 0, 8))
      .reverse()
      .join(",") || undefined
  );
}

function cpuAttributes({ system }: Machine, numa: number, device: MachineNode): Record<string, unknown> {
  const { arch = "", vendor, family, model } = system.processor ?? {};
  // NCCL shifts the extended family up by four bits, where everyone else adds it.
  const familyid = family === undefined || family <= 0xf ? family : 0xf + ((family - 0xf) << 4);
  return {
    numaid: numa,
    affinity: affinityMask(cpuList(system.numaNodes?.find(({ id }) => id === numa) ?? {}) ?? device.cpus ?? undefined),
    arch: ARCHITECTURES[arch],
    ...(arch === "x86_64" && {
      vendor,
      ...(familyid !== undefined && model !== undefined && { familyid, modelid: model }),
    }),
  };
}

function pciAttributes(node: MachineNode): Record<string, unknown> {
  const id = (value: number | null | undefined, digits: number): string | undefined =>
    value === null || value === undefined ? undefined : `0x${hex(value, digits)}`;
  // NCCL itself takes what both ends can do, not what the link runs at.
  const speed = GIGATRANSFERS[(node.link?.capableSpeed ?? node.part.linkLimit?.speed ?? node.link?.speed ?? 0) - 1];
  return {
    busid: node.address,
    class: id(node.classCode ?? (node.isEndpoint ? CLASSES[node.kind] : BRIDGE_CLASS), 6),
    vendor: id(node.vendorId, 4),
    device: id(node.deviceId, 4),
    subsystem_vendor: id(node.part.subsystemVendor, 4),
    subsystem_device: id(node.part.subsystemDevice, 4),
    link_speed: speed && `${speed.toFixed(1)} GT/s PCIe`,
    link_width: node.link?.capableWidth ?? node.part.linkLimit?.width ?? node.link?.width,
  };
}

/** A switch is one element, by its upstream port; other bridges are passed over. */
function pciLines(node: MachineNode, wanted: Set<MachineNode>): string[] {
  const children = node.children.flatMap((child) => pciLines(child, wanted));
  const isWritten = wanted.has(node) || (node.role === "switch" && children.length > 0);
  return isWritten ? lines("pci", pciAttributes(node), children) : children;
}

export function ncclXml(machine: Machine, health: Health): Exported {
  const leftOut: string[] = [];
  const all = health.usable(
    machine.devices.filter((node) => node.isAccelerator || node.kind === "nic"),
    leftOut,
  );
  const isPlaced = ({ address, root }: MachineNode): boolean => address !== null && root.isRoot;
  const devices = all.filter((node) => isPlaced(node) && !node.part.unit);
  if (devices.length === 0)
    throw new InputError(
      [
        "an NCCL topology needs accelerators or NICs with their place in the PCI tree, and this has none",
        ...leftOut,
      ].join("; "),
    );

  const numaOf = (node: MachineNode): number => node.nearNuma ?? -1;
  const cpus = [...groupBy(devices, numaOf)]
    .sort(([a], [b]) => a - b)
    .flatMap(([numa, own]) => {
      const trees = [...new Set(own.map(({ root }) => root))].flatMap((root) => pciLines(root, new Set(own)));
      return lines("cpu", cpuAttributes(machine, numa, own[0]), trees);
    });
  const unplaced = all.filter((node) => !isPlaced(node)).map(({ label }) => label);
  const notices = [
    ...leftOut,
    unplaced.length > 0 && `left out ${listOf(unplaced)}, whose place in the PCI tree is not known`,
    devices.some((node) => numaOf(node) < 0) && 'devices whose NUMA node is not known are under numaid="-1"',
    devices.some((node) => !pciAttributes(node).link_speed) &&
      "link speeds that are not known are left for NCCL to read from sysfs",
  ];
  return {
    text: `${lines("system", { version: 1 }, cpus).join("\n")}\n`,
    notices: notices.filter((notice) => notice !== false),
  };
}
