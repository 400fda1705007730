import type { Rate } from "../../model/cabling.js";

/** Each speed's name, its Gb/s a lane as sold, and as iblinkinfo prints it. */
const SPEEDS: [name: string, sold: number, signalled: number][] = [
  ["SDR", 2.5, 2.5],
  ["DDR", 5, 5],
  ["QDR", 10, 10],
  ["FDR10", 10, 10],
  ["FDR", 14, 14.0625],
  ["EDR", 25, 25.78125],
  ["HDR", 50, 53.125],
  ["NDR", 100, 106.25],
  ["XDR", 200, 212.5],
];

const RATES = new Map(
  SPEEDS.map(([name, sold]) => [
    name,
    new Map(
      [1, 2, 4, 8, 12].map((lanes) => [`${lanes}`, { text: `${lanes}x ${name}`, lanes, gigabits: lanes * sold }]),
    ),
  ]),
);

/** Null for what a tool prints when it cannot tell, and for a speed that is newer than this table. */
export function rateOf(lanes: string | undefined, speed: string | undefined = ""): Rate | null {
  return (RATES.get(speed) ?? RATES.get(speed.toUpperCase()))?.get(lanes ?? "") ?? null;
}

export function speedNamed(signalled: number): string | undefined {
  return SPEEDS.find(([, , exact]) => Math.abs(exact - signalled) < 0.1)?.[0];
}
