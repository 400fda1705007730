import { Capability, ConfigSpace, ExtendedCapability } from "../../../assembly/registers.js";
import type { SysfsFunction } from "../../snapshot/snapshot.js";
import { type Recorder, toHex } from "./recorder.js";

/** The `configStop` of a walk that reached the end of both lists. */
const CONFIG_COMPLETE = "end of capabilities";

type Read = (offset: number, length: number) => Uint8Array;

/** Bytes to keep of each extended capability that bears on topology or health. */
function extendedLength(id: number, at: number, isRootPort: boolean, dword: (offset: number) => number): number {
  switch (id) {
    case ExtendedCapability.Aer:
      return isRootPort ? 0x38 : 0x2c;
    case ExtendedCapability.SerialNumber:
      return 12;
    case ExtendedCapability.Acs:
    case ExtendedCapability.Ari:
    case ExtendedCapability.Ats:
      return 8;
    case ExtendedCapability.SrIov:
      return 0x40;
    case ExtendedCapability.ResizableBar:
      return 4 + 8 * ((dword(at + 8) >>> 5) & 7);
    default:
      return 4;
  }
}

class EndOfFile extends Error {}

/** Reads only what the capability lists point at: some devices misbehave on undefined registers. */
export function followCapabilities(take: Read): string {
  const dword = (offset: number): number => {
    const [a, b, c, d] = take(offset, 4);
    return (a | (b << 8) | (c << 16) | (d << 24)) >>> 0;
  };
  const header = take(0, ConfigSpace.HeaderBytes);
  if (header.every((byte) => byte === 0xff)) return "the device does not answer";
  if (!(header[ConfigSpace.Status] & ConfigSpace.HasCapabilities)) return CONFIG_COMPLETE;

  const seen = new Set<number>();
  let stop = CONFIG_COMPLETE;
  let pcie: number | undefined;
  for (let at = header[ConfigSpace.FirstCapability] & 0xfc; at !== 0; ) {
    if (seen.has(at) || at < ConfigSpace.HeaderBytes) {
      stop = "the capability list is broken";
      break;
    }
    seen.add(at);
    const entry = dword(at);
    if ((entry & 0xff) === Capability.Pcie) {
      pcie = entry >>> 16;
      take(at, Math.min((pcie & 0xf) >= 2 ? 0x3c : 0x24, ConfigSpace.FirstExtended - at));
    }
    at = (entry >>> 8) & 0xfc;
  }
  if (pcie === undefined) return stop;

  for (let at: number = ConfigSpace.FirstExtended; at !== 0; ) {
    if (seen.has(at) || at < ConfigSpace.FirstExtended) return "the extended capability list is broken";
    seen.add(at);
    const entry = dword(at);
    if (entry === 0xffffffff) break;
    const length = extendedLength(entry & 0xffff, at, ((pcie >> 4) & 0xf) === 4, dword);
    if (length > 4) take(at, Math.min(length, ConfigSpace.Bytes - at));
    at = (entry >>> 20) & 0xffc;
  }
  return stop;
}

export function walkConfig(recorder: Recorder, path: string): Pick<SysfsFunction, "config" | "configStop"> {
  const reads = new Map<number, Uint8Array>();
  const configStop = recorder.ranges(path, (read) => {
    try {
      return followCapabilities((offset, length) => {
        const bytes = read(offset, length).slice();
        if (bytes.length > (reads.get(offset)?.length ?? 0)) reads.set(offset, bytes);
        if (bytes.length < length) throw new EndOfFile(`nothing to read at 0x${(offset + bytes.length).toString(16)}`);
        return bytes;
      });
    } catch (error) {
      if (error instanceof EndOfFile) return error.message;
      throw error;
    }
  });

  const config: { offset: number; bytes: string }[] = [];
  for (const [offset, bytes] of [...reads].sort(([a], [b]) => a - b)) {
    const last = config.at(-1);
    const overlap = last ? last.offset + last.bytes.length / 2 - offset : -1;
    if (last && overlap >= 0) last.bytes += toHex(bytes.subarray(overlap));
    else config.push({ offset, bytes: toHex(bytes) });
  }
  return { ...(config.length > 0 && { config }), configStop: configStop ?? "the read failed" };
}
