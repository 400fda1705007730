import { formatAddress } from "../../model/address.js";
import type { SlotFact } from "../../model/facts.js";
import { fromHex } from "./recorder.js";

/** Offsets in an SMBIOS type 9 record. */
const LENGTH = 0x01;
const NAME = 0x04;
const SLOT_ID = 0x09;
const SEGMENT = 0x0d;
const BUS = 0x0f;
const DEVFN = 0x10;

export function readDmiSlot(raw: string): SlotFact | undefined {
  const bytes = fromHex(raw);
  if (bytes.length <= DEVFN || bytes[LENGTH] <= DEVFN) return undefined;
  if (bytes[BUS] === 0xff && bytes[DEVFN] === 0xff) return undefined;
  const word = (at: number): number => bytes[at] | (bytes[at + 1] << 8);
  // 0000:00:00.0 is what firmware leaves in a record that it never filled in.
  if (word(SEGMENT) === 0 && word(BUS) === 0) return undefined;
  const strings = new TextDecoder().decode(bytes.subarray(bytes[LENGTH])).split("\0");
  const address = { domain: word(SEGMENT), bus: bytes[BUS], device: bytes[DEVFN] >> 3, function: bytes[DEVFN] & 7 };
  return {
    source: "dmi",
    name: strings[bytes[NAME] - 1]?.trim() || String(word(SLOT_ID)),
    address: formatAddress(address),
  };
}

/** `dddd:bb` alone is a placeholder with no device. */
export function readDirectorySlot(name: string, address: string): SlotFact | undefined {
  const trimmed = address.trim();
  return trimmed.indexOf(":") !== trimmed.lastIndexOf(":")
    ? { source: "slots-directory", name, address: trimmed }
    : undefined;
}
