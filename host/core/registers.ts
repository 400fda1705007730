// Single registers of config space, for showing. What they mean for the machine is the core's to decide.

import type { ConfigPiece } from "../snapshot/snapshot.js";
import { packConfig } from "./pack-nodes.js";
import { beginJob, sendTable, sendText } from "./wasm.js";

/** Undefined if the function has no such capability, or if these pieces cannot tell. */
export function findCapability(pieces: ConfigPiece[], id: number, isExtended: boolean): number | undefined {
  const { pieces: table, text } = packConfig([{ part: { config: pieces } }]);
  const offset = beginJob().findCapability(sendTable(table), sendText(text), id, Number(isExtended));
  return offset < 0 ? undefined : offset;
}

/** A little-endian value of `length` bytes; undefined if one of them was not read. */
export function readRegister(pieces: ConfigPiece[], offset: number, length: number): bigint | undefined {
  let digits = "";
  for (let at = offset; at < offset + length; at++) {
    const piece = pieces.find((one) => at >= one.offset && at < one.offset + (one.bytes.length >> 1));
    if (!piece) return undefined;
    digits = piece.bytes.slice((at - piece.offset) * 2, (at - piece.offset + 1) * 2) + digits;
  }
  return /^[0-9a-f]+$/i.test(digits) ? BigInt(`0x${digits}`) : undefined;
}
