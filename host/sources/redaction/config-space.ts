import { ConfigSpace, ExtendedCapability } from "../../../assembly/registers.js";
import type { ConfigPiece } from "../../snapshot/snapshot.js";
import { fromHex, toHex } from "../sysfs/recorder.js";
import { followCapabilities } from "../sysfs/walk-config.js";
import type { Redactor } from "./redactor.js";

const SERIAL_CAPABILITY_BYTES = 12;

/** Replaces the serial number. Vendors keep more in registers of their own, so what `collect` skips becomes zero. */
export function redactConfig(pieces: ConfigPiece[], redactor: Redactor): ConfigPiece[] {
  const original = new Uint8Array(ConfigSpace.Bytes);
  // Where pieces overlap, the first holds.
  for (const { offset, bytes } of [...pieces].reverse())
    original.set(fromHex(bytes).subarray(0, ConfigSpace.Bytes - offset), offset);
  const kept = new Uint8Array(ConfigSpace.Bytes);
  const serials: number[] = [];
  followCapabilities((offset, length) => {
    const bytes = original.subarray(offset, offset + length);
    kept.set(bytes, Math.min(offset, ConfigSpace.Bytes));
    const isSerial = length === SERIAL_CAPABILITY_BYTES && bytes[0] === ExtendedCapability.SerialNumber;
    if (isSerial && offset >= ConfigSpace.FirstExtended) serials.push(offset);
    return bytes;
  });
  for (const offset of serials) {
    // Tools print it with its last byte first.
    const serial = kept.subarray(offset + 4, offset + SERIAL_CAPABILITY_BYTES).reverse();
    redactor.serialBytes(serial);
    serial.reverse();
  }
  return pieces.map(({ offset, bytes }) => ({
    offset,
    bytes: toHex(kept.subarray(offset, offset + (bytes.length >> 1))),
  }));
}
