import { AclBit, Connection, Fabric, Flag } from "../../assembly/layout.js";
import type { PairFact } from "../model/facts.js";
import type { FabricName, PcieClassName } from "../model/link-words.js";
import { CLASS_BITS, CLASS_NAMES, FABRIC_NAMES } from "./codes.js";
import type { Machine, MachineNode } from "./machine.js";
import { buildPlanes } from "./matrix.js";

/** Best first. */
export const ACL_BIT_NAMES: [AclBit, string][] = [
  [AclBit.Sio, "SIO"],
  [AclBit.Hccs, "HCCS"],
  [AclBit.HccsSwitch, "HCCS_SW"],
  [AclBit.Ub, "UB"],
  [AclBit.Pix, "PIX"],
  [AclBit.Pib, "PIB"],
  [AclBit.Phb, "PHB"],
  [AclBit.Sys, "SYS"],
];

export function classNames(classes: number): PcieClassName[] {
  return (Object.keys(CLASS_BITS) as PcieClassName[]).filter((name) => classes & CLASS_BITS[name]);
}

/** Null unless one class remains. */
export function className(classes: number): PcieClassName | null {
  return CLASS_NAMES[classes] ?? null;
}

export function aclMaskNames(mask: string): string[] {
  const bits = /^\d+$/.test(mask) ? BigInt(mask) : 0n;
  const unknown = bits & ~BigInt(AclBit.Known);
  const names = ACL_BIT_NAMES.filter(([bit]) => bits & BigInt(bit)).map(([, name]) => name);
  return unknown ? [...names, `unknown(0x${unknown.toString(16)})`] : names;
}

/** What is known of a pair beyond the tree. */
export interface PairConnection {
  a: MachineNode;
  b: MachineNode;
  /** The best connection, in the vendor's word. */
  link: string | null;
  isFabric: boolean;
  /** The best of the fabrics that join the two. */
  fabric?: FabricName;
  /** Whether some source says what fabric joins the two, if any. */
  fabricKnown: boolean;
  /** MB/s one way over the fabric. */
  bandwidth: number | null;
  peerAccess: boolean | null;
  /** What a vendor's tool or library said, and which. */
  stated?: { word: string; source: string; aclMask?: string };
  /** The vendor's word and the tree share no class. */
  contradicts: boolean;
  classes: number;
}

function fabricWord(fabric: number, count: number | null): string | undefined {
  if (fabric === Fabric.Nvlink) return count ? `NV${count}` : "NVLink";
  if (fabric === Fabric.Xgmi) return "XGMI";
  return fabric === Fabric.C2c ? "C2C" : undefined;
}

function readConnection(machine: Machine, row: number): PairConnection {
  const value = (column: Connection): number | null => machine.tables.connections.known(column, row);
  const origin = machine.statements[value(Connection.Statement) ?? -1];
  const { word, aclMask } = (origin?.fact ?? {}) as PairFact;
  const statedWord = aclMask === undefined ? word : aclMaskNames(aclMask).join("+");
  const fabric = value(Connection.Fabric) ?? 0;
  const classes = value(Connection.Classes) as number;
  const contradicts = value(Connection.Contradicts) === 1;
  const vendorWord = statedWord && (fabric || !contradicts) ? statedWord : undefined;
  return {
    a: machine.nodes[value(Connection.A) as number],
    b: machine.nodes[value(Connection.B) as number],
    link: fabricWord(fabric, value(Connection.Count)) ?? vendorWord ?? className(classes),
    isFabric: fabric > 0,
    fabric: FABRIC_NAMES[1 << (31 - Math.clz32(fabric))],
    fabricKnown: value(Connection.Fabric) !== null,
    bandwidth: value(Connection.Megabytes),
    peerAccess: value(Connection.PeerAccess) === null ? null : value(Connection.PeerAccess) === 1,
    stated: statedWord ? { word: statedWord, source: origin.reading.kind, aclMask } : undefined,
    contradicts,
    classes,
  };
}

export function readConnections(machine: Machine): PairConnection[] {
  return machine.tables.connections.map((row) => readConnection(machine, row));
}

const connectionRows = new WeakMap<Machine, Map<string, number>>();

export function connectionBetween(a: MachineNode, b: MachineNode): PairConnection | undefined {
  const { machine } = a;
  const { connections } = machine.tables;
  const key = (x: number, y: number): string => `${Math.min(x, y)} ${Math.max(x, y)}`;
  if (!connectionRows.has(machine)) {
    connectionRows.set(
      machine,
      new Map(
        connections.map((row) => [key(connections.get(Connection.A, row), connections.get(Connection.B, row)), row]),
      ),
    );
  }
  const row = connectionRows.get(machine)?.get(key(a.index, b.index));
  return row === undefined ? undefined : readConnection(machine, row);
}

/** One cell of the link matrix, for two distinct devices. */
export function bestLink(a: MachineNode, b: MachineNode): string | null {
  return connectionBetween(a, b)?.link ?? className(buildPlanes(a.machine, [a, b]).classes[1]);
}

/** Whether there are several accelerators, and no source says if a fabric joins them. */
export function isFabricUntold(machine: Machine): boolean {
  const [first, ...others] = machine.nodes.filter((node) => node.isAccelerator && !node.isVirtualFunction);
  const tells = ({ stated, isFabric }: PairConnection): boolean => isFabric || stated !== undefined;
  return others.length > 0 && !first.has(Flag.FabricListed) && !readConnections(machine).some(tells);
}
