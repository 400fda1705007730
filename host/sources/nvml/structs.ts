import { formatAddress } from "../../model/address.js";
import { memoize } from "../../model/memoize.js";
import { type Calls, Struct } from "../library/calls.js";

export const PCI_INFO_BYTES = 68;
/** Of `nvmlValueType_t`. */
const [DOUBLE, UNSIGNED_LONG_LONG, SIGNED_LONG_LONG, UNSIGNED_SHORT] = [0, 3, 4, 6];

const readAddress = memoize((digits) => {
  const pciInfo = new Struct(digits);
  const [domain, bus, device] = [16, 20, 24].map((offset) => pciInfo.u32(offset));
  if (domain === 0xffffffff || bus > 0xff || device > 0x1f || domain + bus + device === 0) return undefined;
  // The function is only in the text (a dot and a digit, here in hexadecimal), and is not 0 on a virtual function.
  const fn = Number(/^(?:(?!00)..)*?2e3([0-7])00/.exec(pciInfo.hex(36, 32))?.[1] ?? 0);
  return formatAddress({ domain, bus, device, function: fn });
});

/** Undefined for the all-ones or empty address that stands for a switch which this machine cannot see. */
export const addressIn = (pciInfo: Struct | undefined): string | undefined => readAddress(pciInfo?.digits);

const readField = memoize((digits) => {
  const entry = new Struct(digits);
  if (entry.u32(4) !== 0) return undefined;
  const type = entry.u32(0);
  if (type === UNSIGNED_LONG_LONG || type === SIGNED_LONG_LONG) return entry.u64(8);
  if (type === DOUBLE) return new DataView(entry.bytes(8, 8).buffer).getFloat64(0, true);
  return type === UNSIGNED_SHORT ? entry.u16(8) : entry.u32(8);
});

/** One value of `nvmlDeviceGetFieldValues`. */
export function fieldValue(calls: Calls, gpu: number, field: number, link = 0): number | undefined {
  return readField(calls.struct(16, "nvmlDeviceGetFieldValues", gpu, field, link)?.digits);
}
