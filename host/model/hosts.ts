// When two names are one host.
import { groupBy } from "./collections.js";

let collator: Intl.Collator | undefined;

export function compareHosts(a: string, b: string): number {
  collator ??= new Intl.Collator("en", { numeric: true });
  return collator.compare(a, b);
}

const isAddress = (host: string): boolean => /^[\d.]+$/.test(host);

/** An address keeps its dots; a name loses its domain. */
export function shortName(host: string): string {
  return isAddress(host) ? host : host.split(".")[0];
}

/** One tool writes `node01` where another writes `Node01.example.org`. */
export function sameHost(a: string, b: string): boolean {
  const [shorter, longer] = [a, b].map((host) => `${host.toLowerCase()}.`).sort((x, y) => x.length - y.length);
  return isAddress(a) || isAddress(b) ? a === b : longer.startsWith(shorter);
}

/** Gives each of these names a key that is equal for one host. A short name that two full ones share is neither. */
export function identifyHosts(hosts: Iterable<string>): (host: string) => string {
  const namesakes = groupBy(new Set([...hosts].map((host) => host.toLowerCase())), shortName);
  return (host) => {
    const own = host.toLowerCase();
    const fuller =
      namesakes.get(shortName(own))?.filter((other) => other.length > own.length && sameHost(own, other)) ?? [];
    const fullest = fuller.reduce((best, other) => (other.length > best.length ? other : best), own);
    return fuller.every((other) => sameHost(other, fullest)) ? fullest : own;
  };
}

/** Holds the hosts that are there to those that were asked for. */
export function matchHosts(present: string[], asked: string[]): { isAsked(host: string): boolean; absent: string[] } {
  const identify = identifyHosts([...present, ...asked]);
  const [there, wanted] = [present, asked].map((names) => new Set(names.map(identify)));
  return { isAsked: (host) => wanted.has(identify(host)), absent: asked.filter((host) => !there.has(identify(host))) };
}
