// Under `ulimit -v`. V8 reserves 10 GB of addresses round each WebAssembly memory, unless Node starts with a flag.

import { existsSync, readFileSync } from "node:fs";
import { isExecutable } from "../collect/executable.js";

const FLAG = " --disable-wasm-trap-handler";
const { env } = process;

/** In bytes. */
export function addressLimit(): number {
  try {
    return Number(/^Max address space +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"))?.[1] ?? Infinity);
  } catch {
    return Infinity;
  }
}

const isRestarted = env.HOPSCOPE_LAUNCHER !== undefined;
/** The process that started hopscope. */
export const launcher = env.HOPSCOPE_LAUNCHER ?? process.ppid;
if (isRestarted) {
  // A job that `place` starts gets the environment that the user gave.
  delete env.HOPSCOPE_LAUNCHER;
  env.NODE_OPTIONS = env.NODE_OPTIONS?.replace(FLAG, "");
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
}

export const needsRestart = (): boolean => !isRestarted && addressLimit() < Infinity;

/** The flag goes in the environment, since the single executable takes none of Node's. */
export async function restart(args: string[]): Promise<void> {
  const stdio: (number | "ignore")[] = [0, 1, 2];
  // As in `hopscope diff <(…) <(…)`.
  for (const [, descriptor] of args.join(" ").matchAll(/\/(?:dev|proc\/self)\/fd\/(\d{1,3})\b/g)) {
    if (existsSync(`/proc/self/fd/${descriptor}`)) stdio[Number(descriptor)] = Number(descriptor);
  }
  const own = isExecutable() ? [] : [...process.execArgv, process.argv[1]];
  await (await import("./child.js")).runInPlace(process.execPath, [...own, ...args], {
    stdio: Array.from(stdio, (one) => one ?? "ignore"),
    env: { ...env, NODE_OPTIONS: (env.NODE_OPTIONS ?? "") + FLAG, HOPSCOPE_LAUNCHER: `${launcher}` },
  });
}
