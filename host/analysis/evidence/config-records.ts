import { Capability, ConfigSpace, ExtendedCapability, PcieRegister } from "../../../assembly/registers.js";
import { findCapability, readRegister } from "../../core/registers.js";
import type { Field } from "../../model/bits.js";
import type { ConfigPiece } from "../../snapshot/snapshot.js";
import { ACS_CONTROL, decodeBits, LINK_CAPABILITIES, LINK_STATUS, PCIE_FLAGS, SLOT_CAPABILITIES } from "./bits.js";
import type { TaggedRecord } from "./types.js";

const HAS_SLOT = 0x100n;

/** The registers that hopscope reads, where these pieces hold them. */
export function configRecords(pieces: ConfigPiece[]): TaggedRecord[] {
  const register = (
    name: string,
    base: number | undefined,
    offset: number,
    length: number,
    fields?: Field[],
  ): TaggedRecord[] => {
    const value = base === undefined ? undefined : readRegister(pieces, base + offset, length);
    if (base === undefined || value === undefined) return [];
    const location = `config space 0x${(base + offset).toString(16)}, ${name}`;
    const raw = `0x${value.toString(16).padStart(length * 2, "0")}`;
    return [{ tag: name, location, raw, ...(fields && { bits: decodeBits(value, fields) }) }];
  };
  const pcie = findCapability(pieces, Capability.Pcie, false);
  const hasSlot = pcie !== undefined && (readRegister(pieces, pcie + PcieRegister.Flags, 2) ?? 0n) & HAS_SLOT;
  return [
    ...register("Vendor ID", 0, ConfigSpace.Vendor, 2),
    ...register("Device ID", 0, ConfigSpace.Vendor + 2, 2),
    ...register("Class Code", 0, ConfigSpace.Revision + 1, 3),
    ...register("PCI Express Capabilities", pcie, PcieRegister.Flags, 2, PCIE_FLAGS),
    ...register("Link Capabilities", pcie, PcieRegister.LinkCapabilities, 4, LINK_CAPABILITIES),
    ...register("Link Status", pcie, PcieRegister.LinkStatus, 2, LINK_STATUS),
    ...register("Slot Capabilities", hasSlot ? pcie : undefined, PcieRegister.SlotCapabilities, 4, SLOT_CAPABILITIES),
    ...register("ACS Control", findCapability(pieces, ExtendedCapability.Acs, true), 6, 2, ACS_CONTROL),
    ...register("Device Serial Number", findCapability(pieces, ExtendedCapability.SerialNumber, true), 4, 8),
  ];
}
