import type { Part, Port } from "./facts.js";
import { INTEL } from "./vendors.js";

export function rdmaName({ interfaces }: Part): string | undefined {
  return interfaces?.find(({ type }) => type === "rdma")?.name;
}

export function rdmaPorts({ interfaces }: Part): Port[] {
  return interfaces?.flatMap(({ ports }) => ports ?? []) ?? [];
}

/** Undefined where its state is not known. */
export function isUp({ state }: Port): boolean | undefined {
  return state?.startsWith("ACTIVE");
}

export const MEGABYTES_PER_GIGABIT = 125;

const [BROADCOM, REALTEK] = [0x14e4, 0x10ec];
/** Broadcom's BCM5709 to BCM5725, Intel's 82574 to I350, and Realtek's RTL8111, by vendor. */
const GIGABIT_CHIPS: Record<number, number[]> = {
  [BROADCOM]: [0x1639, 0x163b, 0x1643, 0x1655, 0x1657, 0x165f],
  [INTEL.id]: [0x10c9, 0x10d3, 0x150e, 0x1521, 0x1533, 0x1539],
  [REALTEK]: [0x8168],
};
/** A port that runs this slowly is for management, whatever its chip could do. */
const SLOW_GIGABITS = 2.5;

/** All that one function of a slow NIC can send; undefined for any other. */
export function slowPortGigabits(part: Part, vendor: number | null, device: number | null): number | undefined {
  if (GIGABIT_CHIPS[vendor ?? 0]?.includes(device ?? 0)) return 1;
  const rate = rdmaName(part) ? undefined : part.interfaces?.find(({ gigabits }) => gigabits)?.gigabits;
  return rate && rate <= SLOW_GIGABITS ? rate : undefined;
}
