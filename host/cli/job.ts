// The job that this process runs in, and starting a command bound within it.

import { existsSync, readFileSync } from "node:fs";
import type { Koffi } from "../collect/koffi.js";
import { loadKoffi, NO_KOFFI } from "../collect/koffi.js";
import { distinct } from "../model/collections.js";
import { expandList, formatList } from "../model/ranges.js";
import { variablesOf } from "../render/text/place.js";
import { InputError } from "../snapshot/errors.js";
import type { PlaceReport } from "../snapshot/generated/place.js";
import { launcher } from "./address-space.js";
import { runInPlace } from "./child.js";
import { notify } from "./streams.js";

const { env } = process;

export const isInJob = (): boolean =>
  ["SLURM_JOB_ID", "LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"].some((name) => name in env);

/** This process's rank on its node, from the innermost launcher. Undefined where it is the only process there. */
export function localRank(): number | undefined {
  // A batch script has a local id too, and no step.
  const tasks = env.SLURM_STEP_TASKS_PER_NODE ?? (env.SLURM_TASKS_PER_NODE && "1");
  const launchers = [
    [env.LOCAL_RANK, env.LOCAL_WORLD_SIZE === "1"],
    [env.OMPI_COMM_WORLD_LOCAL_RANK, env.OMPI_COMM_WORLD_LOCAL_SIZE === "1"],
    [env.SLURM_LOCALID, tasks?.split(",").every((count) => Number.parseInt(count, 10) === 1)],
  ] as const;
  const [rank] = launchers.find(([own, isAlone]) => /^\d+$/.test(own ?? "") && !isAlone) ?? [];
  return rank === undefined ? undefined : Number(rank);
}

const textOf = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, "utf8") : undefined);

/** Every rank must divide the same CPUs, so where a launcher has bound each to a part of them, they are put together again. */
export function jobCpus(isOneOfSeveral: boolean): string | undefined {
  const masks =
    isOneOfSeveral && env.SLURM_CPU_BIND_TYPE?.startsWith("mask_cpu") && env.SLURM_CPU_BIND_LIST?.match(/0x[\da-f]+/gi);
  if (masks) {
    const bits = [...masks.reduce((all, mask) => all | BigInt(mask), 0n).toString(2)].reverse();
    return formatList(bits.flatMap((bit, cpu) => (bit === "1" ? cpu : [])));
  }
  // Open MPI binds each rank to one core or socket, and does not itself run bound.
  const status = textOf(`/proc/${isOneOfSeveral && "OMPI_COMM_WORLD_LOCAL_RANK" in env ? launcher : "self"}/status`);
  return /^Cpus_allowed_list:\s*(\S+)/m.exec(status ?? "")?.[1];
}

const SET_MEMPOLICY: Record<string, number> = { x64: 238, arm64: 237, ppc64: 261 };
const MPOL_PREFERRED = 1;

function maskOf(numbers: number[]): BigUint64Array {
  const mask = new BigUint64Array((Math.max(...numbers) >> 6) + 2);
  for (const number of numbers) mask[number >> 6] |= 1n << BigInt(number & 63);
  return mask;
}

/** Binds this thread, which a child inherits. A node is preferred and not demanded, so a full one ends no job. */
function bind(cpus: number[], node: number | undefined): void {
  if (process.platform !== "linux") throw new InputError("a command can be bound only on Linux; use --format env");
  let libc: ReturnType<Koffi["load"]>;
  try {
    libc = loadKoffi().load(null);
  } catch {
    throw new InputError(`${NO_KOFFI}; use --format env with taskset`);
  }
  const mask = cpus.length > 0 && maskOf(cpus);
  if (mask && libc.func("int sched_setaffinity(int, size_t, void *)")(0, mask.byteLength, mask) !== 0)
    throw new InputError(`cannot bind to CPUs ${formatList(cpus)}`);
  if (node === undefined) return;
  const [nodes, call] = [maskOf([node]), SET_MEMPOLICY[process.arch]];
  if (
    !call ||
    libc.func("long syscall(long, long, void *, ulong)")(call, MPOL_PREFERRED, nodes, nodes.length * 64) !== 0
  )
    notify([`memory is not bound to NUMA node ${node}, which this system refuses; it comes from the node of the CPUs`]);
}

/** Runs the command on the devices of the report, or on its rank's, and ends as it ends. */
export async function runBound([program, ...args]: string[], report: PlaceReport): Promise<void> {
  const variables = variablesOf(report);
  const devices = report.rank === undefined ? report.devices : [report.devices[report.rank]];
  const nodes = distinct(devices.map(({ numa }) => numa));
  const cpus = devices.every(({ ownCpus }) => ownCpus)
    ? devices.flatMap(({ ownCpus }) => expandList(ownCpus as string))
    : [];
  bind(cpus, nodes.length === 1 ? (nodes[0] ?? undefined) : undefined);
  await runInPlace(program, args, { env: { ...env, ...variables } });
}
