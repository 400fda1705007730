import { sameHost } from "../../model/hosts.js";
/** Exactly two dated snapshots of one host are most likely a before and an after: here in that order. */
export function beforeAndAfter<T extends { host: string | null; time: string | null }>(items: T[]): T[] | undefined {
  if (items.length !== 2 || !sameHost(items[0].host ?? "", items[1].host ?? "") || !items.every(({ time }) => time))
    return undefined;
  return items.toSorted((a, b) => Date.parse(a.time as string) - Date.parse(b.time as string));
}
