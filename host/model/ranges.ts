import { distinct } from "./collections.js";
/** The numbers in a list such as `0-3,8`. No machine has a CPU above the cap, so a damaged range stays cheap. */
export function expandList(list: string): number[] {
  const HIGHEST = 16_383;
  return list.split(",").flatMap((piece) => {
    const [first, last = first] = piece.split("-").map((digits) => Number.parseInt(digits, 10));
    return Array.from({ length: Math.min(last, HIGHEST) - first + 1 }, (_, offset) => first + offset);
  });
}

/** Runs of sorted numbers, each as its first and last. */
export function runsOf(numbers: number[]): [number, number][] {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const run = runs.at(-1);
    if (run?.[1] === number - 1) run[1] = number;
    else runs.push([number, number]);
  }
  return runs;
}

/** `0-3,8`. */
export function formatList(numbers: number[]): string {
  return runsOf(numbers.toSorted((a, b) => a - b))
    .map((run) => distinct(run).join("-"))
    .join(",");
}
