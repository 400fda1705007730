import { Capability, ConfigSpace, ExtendedCapability, PcieRegister } from "../../../assembly/registers.js";
import { findCapability, readRegister } from "../../core/registers.js";
import type { Field } from "../../model/bits.js";
import type { Cite, Topic } from "../../model/citations.js";
import type { Part } from "../../model/facts.js";
import { ACS_CONTROL, LINK_CAPABILITIES, LINK_STATUS, PCIE_FLAGS, SLOT_CAPABILITIES } from "./bits.js";

const HAS_SLOT = 0x100n;

/** The core reads config space, so its registers are cited here. */
export function citeConfig({ id, config = [] }: Part, cite: Cite): void {
  const register = (
    topic: Topic,
    name: string,
    base: number | undefined,
    at: number,
    size: number,
    fields?: Field[],
  ): void => {
    const value = base === undefined ? undefined : readRegister(config, base + at, size);
    if (base === undefined || value === undefined) return;
    const raw = `0x${value.toString(16).padStart(size * 2, "0")}`;
    cite(id, [topic], `config space 0x${(base + at).toString(16)}, ${name}`, raw, fields && [value, fields]);
  };
  const pcie = findCapability(config, Capability.Pcie, false);
  const hasSlot = pcie !== undefined && (readRegister(config, pcie + PcieRegister.Flags, 2) ?? 0n) & HAS_SLOT;
  register("ids", "Vendor ID", 0, ConfigSpace.Vendor, 2);
  register("ids", "Device ID", 0, ConfigSpace.Vendor + 2, 2);
  register("class", "Class Code", 0, ConfigSpace.Revision + 1, 3);
  register("role", "PCI Express Capabilities", pcie, PcieRegister.Flags, 2, PCIE_FLAGS);
  register("linkLimit", "Link Capabilities", pcie, PcieRegister.LinkCapabilities, 4, LINK_CAPABILITIES);
  register("link", "Link Status", pcie, PcieRegister.LinkStatus, 2, LINK_STATUS);
  register(
    "slot",
    "Slot Capabilities",
    hasSlot ? pcie : undefined,
    PcieRegister.SlotCapabilities,
    4,
    SLOT_CAPABILITIES,
  );
  register("acs", "ACS Control", findCapability(config, ExtendedCapability.Acs, true), 6, 2, ACS_CONTROL);
  register("serials", "Device Serial Number", findCapability(config, ExtendedCapability.SerialNumber, true), 4, 8);
}
