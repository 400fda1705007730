// Lights a path in the picture of a machine or of a network.

/** Text cannot look like this, since its "<" and quotes are escaped. */
const PART = /<g class="([^"]*)" data-(?:key|switch|cable)="([^"]*)"/g;

/** The ids in the `data-key`, `data-switch` or `data-cable` of each element on a path. */
export interface PathKeys {
  lit: string[];
  narrowest: string[];
}

/** Gives each part the class `lit` or `unlit`, which the picture's style shows. */
export function lightPath(svg: string, { lit, narrowest }: PathKeys): string {
  if (lit.length === 0) return svg;
  return svg.replace(PART, (tag, classes: string, keys: string) => {
    const isAmong = (wanted: string[]): boolean => keys.split(" ").some((key) => wanted.includes(key));
    const added = isAmong(lit) ? (isAmong(narrowest) ? "lit narrowest" : "lit") : "unlit";
    return `<g class="${classes} ${added}${tag.slice(tag.indexOf('" data-'))}`;
  });
}
