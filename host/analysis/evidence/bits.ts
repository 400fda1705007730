// The names of config space's bits, as in Linux's pci_regs.h.

import type { Field } from "../../model/bits.js";
import { formatSpeed, GIGATRANSFERS } from "../../model/link-speed.js";
import type { BitField } from "./types.js";

function speed(code: number): string {
  return GIGATRANSFERS[code - 1] ? formatSpeed(code) : "not known";
}
const width = (lanes: number): string => `x${lanes}`;
const flags = (names: string[], first = 0): Field[] => names.map((name, at) => [first + at, 1, name]);

export const PCIE_FLAGS: Field[] = [
  [0, 4, "capability version"],
  [
    4,
    4,
    "port type",
    {
      0: "endpoint",
      1: "legacy endpoint",
      4: "root port",
      5: "upstream port",
      6: "downstream port",
      7: "PCIe to PCI bridge",
      8: "PCI to PCIe bridge",
      9: "integrated endpoint",
      10: "event collector",
    },
  ],
  [8, 1, "slot implemented"],
  [9, 5, "interrupt message number"],
];

export const LINK_CAPABILITIES: Field[] = [
  [0, 4, "highest speed", speed],
  [4, 6, "greatest width", width],
  [10, 2, "ASPM support", ["none", "L0s", "L1", "L0s and L1"]],
  [12, 3, "L0s exit latency"],
  [15, 3, "L1 exit latency"],
  ...flags(["clock power management", "reports surprise down", "reports link active", "reports bandwidth changes"], 18),
  [24, 8, "port number"],
];

export const LINK_STATUS: Field[] = [
  [0, 4, "speed", speed],
  [4, 6, "width", width],
  ...flags(
    ["training", "uses the slot's clock", "link active", "bandwidth was managed", "bandwidth changed by itself"],
    11,
  ),
];

export const SLOT_CAPABILITIES: Field[] = [
  ...flags([
    "attention button",
    "power controller",
    "latch sensor",
    "attention light",
    "power light",
    "surprise removal",
    "hot plug",
  ]),
  [7, 8, "power limit"],
  [15, 2, "power limit scale", ["1", "0.1", "0.01", "0.001"]],
  ...flags(["interlock", "no command completion"], 17),
  [19, 13, "slot number"],
];

export const ACS_CONTROL = flags([
  "source validation",
  "translation blocking",
  "peer request redirect",
  "peer completion redirect",
  "upstream forwarding",
  "peer egress control",
  "direct translated peer traffic",
]);

/** Every field, lowest first, and then any bit that is set and has no name. */
export function decodeBits(value: bigint, fields: Field[]): BitField[] {
  let unnamed = value;
  const named = fields.map(([low, length, name, meanings]): BitField => {
    const mask = ((1n << BigInt(length)) - 1n) << BigInt(low);
    const code = Number((value & mask) >> BigInt(low));
    unnamed &= ~mask;
    const plain = length === 1 ? ["clear", "set"][code] : String(code);
    const meaning =
      typeof meanings === "function" ? meanings(code) : meanings ? (meanings[code] ?? `code ${code}`) : plain;
    const bits = length === 1 ? `${low}` : `${low + length - 1}:${low}`;
    return { bits, binary: code.toString(2).padStart(length, "0"), name, meaning };
  });
  const others = [...unnamed.toString(2)]
    .reverse()
    .flatMap((digit, bit) =>
      digit === "1" ? { bits: `${bit}`, binary: "1", name: "not known to this release", meaning: "set" } : [],
    );
  return [...named, ...others];
}
