// Prometheus's text format.

import { printable } from "../text/terminal.js";

export type Labels = Record<string, string | number | null | undefined>;
/** A sample whose value is not known is left out. */
export type Sample = [Labels, number | null | undefined];

/** Samples with the same labels add up, since a scrape refuses duplicates. A name that ends with `_total` is a counter's. */
export function metric(name: string, help: string, samples: Sample[]): string {
  const totals = new Map<string, number>();
  for (const [labels, value] of samples) {
    const pairs = Object.entries(labels).flatMap(([key, text]) =>
      text ? `${key}="${printable(`${text}`).replace(/[\\"]/g, "\\$&")}"` : [],
    );
    const series = `hopscope_${name}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""}`;
    if (Number.isFinite(value)) totals.set(series, (totals.get(series) ?? 0) + (value as number));
  }
  const lines = [...totals].map(([series, value]) => `${series} ${value}\n`);
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return `# HELP hopscope_${name} ${help}\n# TYPE hopscope_${name} ${type}\n${lines.join("")}`;
}
