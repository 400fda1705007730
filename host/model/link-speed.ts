/** GT/s of each PCIe generation, from 1. */
export const GIGATRANSFERS: readonly number[] = [2.5, 5, 8, 16, 32, 64, 128];

/** The generation of a speed as sysfs, lspci or NCCL spell it (`8 GT/s`, `16.0 GT/s PCIe`). */
export function parseSpeed(text: string | undefined): number | undefined {
  return GIGATRANSFERS.indexOf(Number.parseFloat(text ?? "")) + 1 || undefined;
}

export function formatSpeed(generation: number): string {
  return `${GIGATRANSFERS[generation - 1]} GT/s`;
}
