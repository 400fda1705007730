// What a cell says, and how dark it is. One hue, darker for closer, reads the same to every eye.
import { parseLinkWord } from "../../model/link-words.js";
import type { Metric } from "../route.js";
import type { Values } from "../worker/matrix.js";

const CLASS_HEAT: Record<string, number> = { SYS: 0, SOC: 0, NODE: 1, PHB: 2, PXB: 3, PIX: 4 };
const FABRIC_HEAT = 5;
/** The least GB/s of each heat above 0. */
const BANDWIDTH_STEPS = [4, 12, 25, 50, 100];

export const LEGENDS: Record<Metric, string[]> = {
  link: ["SYS", "NODE", "PHB", "PXB", "PIX", "fabric"],
  pcie: ["SYS", "NODE", "PHB", "PXB", "PIX"],
  switches: ["5 or more", "4", "3", "2", "1", "0"],
  bandwidth: ["under 4 GB/s", ...BANDWIDTH_STEPS.map((step) => `${step}+`)],
};

export function cellText(values: Values, metric: Metric): string {
  const value = values[metric];
  if (value === null) return values.pcie === "X" ? "X" : "?";
  return metric === "bandwidth" ? String(Number((Number(value) / 1000).toPrecision(3))) : String(value);
}

export function cellHeat(values: Values, metric: Metric): number | "self" | "unknown" {
  const value = values[metric];
  if (values.pcie === "X") return "self";
  if (value === null) return "unknown";
  if (typeof value === "string")
    return CLASS_HEAT[value] ?? (parseLinkWord(value.split("+")[0])?.fabric ? FABRIC_HEAT : "unknown");
  return metric === "switches" ? Math.max(0, 5 - value) : BANDWIDTH_STEPS.filter((step) => value >= step * 1000).length;
}
