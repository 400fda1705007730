/** A copy that lacks the fields that are undefined. */
export function withoutUnknowns<T extends object>(fields: T | undefined): T {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined)) as T;
}
