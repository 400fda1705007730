/** In the order met. Node 20 has no `Map.groupBy`. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Largest first; equal ones in the order met. */
export function groupsOf<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[][] {
  return [...groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length);
}

export function distinct<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

/** A copy that lacks the fields that are undefined. */
export function withoutUnknowns<T extends object>(fields: T | undefined): T {
  return withKnown({} as T, fields);
}

/** Gives `target` those of `fields` that are known. */
export function withKnown<T extends object>(target: T, fields: T | undefined): T {
  for (const key in fields) if (fields[key] !== undefined) target[key] = fields[key];
  return target;
}

/** Whether both are known, and unequal. */
export const differ = <T>(a: T | null | undefined, b: T | null | undefined): boolean =>
  a != null && b != null && a !== b;

/** Of those that are known; undefined if none is. */
export function sumKnown(values: (number | undefined)[]): number | undefined {
  return values.reduce((sum, value) => (value === undefined ? sum : (sum ?? 0) + value), undefined);
}
