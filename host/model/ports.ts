import type { Part, Port } from "./facts.js";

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
