import { compareHosts } from "./hosts.js";

const HEX = /^[\da-f]+$/i;

function compareFields(a: string, b: string): number {
  if (/^\d+$/.test(a + b)) return Number(a) - Number(b);
  // The fields of a VBIOS version are hexadecimal.
  if (a.length === b.length && HEX.test(a + b)) return Number.parseInt(a, 16) - Number.parseInt(b, 16);
  return compareHosts(a, b);
}

/** Negative if `a` is older. A version that goes on where the other ends is newer. */
export function compareVersions(a: string, b: string): number {
  const [own, other] = [a, b].map((version) => version.replace(/^v(?=\d)/i, "").split(/[^\da-z]+/i));
  for (let at = 0; at < Math.min(own.length, other.length); at++) {
    const order = compareFields(own[at], other[at]);
    if (order !== 0) return order;
  }
  return own.length - other.length;
}
