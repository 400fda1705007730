import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CHILD_ARGUMENT, isExecutable } from "./executable.js";
import type { Request } from "./protocol.js";

/** Beside the bundle that is running, or in dist/ when this runs from source. */
function childScript(): string {
  const beside = join(import.meta.dirname, "collect-child.cjs");
  return existsSync(beside) ? beside : join(import.meta.dirname, "../../dist/collect-child.cjs");
}

export function spawnChild(request: Request, environment: NodeJS.ProcessEnv): ChildProcess {
  // Loaded here, since it brings in the network modules, which a command on a file has no use for.
  const { spawn } = process.getBuiltinModule("node:child_process");
  return spawn(process.execPath, [isExecutable() ? CHILD_ARGUMENT : childScript(), JSON.stringify(request)], {
    // Reading extra certificates triples Node's start, and a child opens no connection.
    env: { ...environment, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    windowsHide: true,
  });
}
