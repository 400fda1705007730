import { formatAddress } from "../../model/address.js";
import type { Calls, Struct } from "../library/calls.js";

export const PCI_INFO_BYTES = 68;

/** Undefined for the all-ones or empty address that stands for a switch which this machine cannot see. */
export function addressIn(pciInfo: Struct | undefined): string | undefined {
  if (!pciInfo) return undefined;
  const [domain, bus, device] = [16, 20, 24].map((offset) => pciInfo.u32(offset));
  if (domain === 0xffffffff || bus > 0xff || device > 0x1f || domain + bus + device === 0) return undefined;
  // The function is only in the text (a dot and a digit, here in hexadecimal), and is not 0 on a virtual function.
  const fn = Number(/^(?:(?!00)..)*?2e3([0-7])00/.exec(pciInfo.hex(36, 32))?.[1] ?? 0);
  return formatAddress({ domain, bus, device, function: fn });
}

/** One value of `nvmlDeviceGetFieldValues`.  */
export function fieldValue(calls: Calls, gpu: number, field: number, link = 0): number | undefined {
  const entry = calls.struct(16, "nvmlDeviceGetFieldValues", gpu, field, link);
  if (entry?.u32(4) !== 0) return undefined;
  const [double, unsignedLongLong, signedLongLong, unsignedShort] = [0, 3, 4, 6];
  if ([unsignedLongLong, signedLongLong].includes(entry.u32(0))) return entry.u32(8) + entry.u32(12) * 2 ** 32;
  if (entry.u32(0) === double) return new DataView(entry.bytes(8, 8).buffer).getFloat64(0, true);
  return entry.u32(0) === unsignedShort ? entry.u16(8) : entry.u32(8);
}
