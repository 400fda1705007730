// An Ascend NPU's place in a SuperPoD.

import type { Field } from "./bits.js";
import { readField } from "./bits.js";
import type { NpuFacts } from "./facts.js";

const SERVER_IN_NO_POD = 0x3ff;
const INVALID_ID = 0xffffffff;

/** An SDID is unique within one pod, and holds no pod id. */
export const SDID: Field[] = [
  [0, 16, "device"],
  [16, 2, "die"],
  [18, 4, "chip"],
  [22, 10, "server"],
];

/** Undefined when the ids are unknown. 0 is a real server and a real pod. */
export function isInPod({ pod, server }: NpuFacts): boolean | undefined {
  if (pod === undefined || server === undefined) return undefined;
  return server !== SERVER_IN_NO_POD && server >>> 0 !== INVALID_ID && pod >>> 0 !== INVALID_ID;
}

/** Undefined when the ids are unknown. */
export function describePodPosition({ pod, server, sdid }: NpuFacts): string | undefined {
  if (pod === undefined || server === undefined) return undefined;
  if (!isInPod({ pod, server })) return "in no SuperPoD";
  const within = sdid === undefined ? [] : SDID.slice(0, -1).map((field) => `${field[2]} ${readField(sdid, field)}`);
  return [`pod ${pod}`, `server ${server}`, ...within.reverse()].join(", ");
}
