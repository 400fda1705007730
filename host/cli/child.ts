import type { SpawnOptions } from "node:child_process";
import { constants } from "node:os";
import { InputError } from "../snapshot/errors.js";
import { isTerminal, STDERR } from "./streams.js";

const PASSED_ON = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM"] as const;

/** Runs a program as if in this one's place: it gets the signals, and this process ends as it ends. */
export async function runInPlace(program: string, args: string[], options: SpawnOptions): Promise<void> {
  // Listening first leaves no moment in which a signal would end this process and not the program.
  for (const signal of PASSED_ON) {
    // A terminal sends these two to the program itself.
    const isFromTerminal = (signal === "SIGINT" || signal === "SIGQUIT") && isTerminal(STDERR);
    process.on(signal, () => isFromTerminal || child.kill(signal));
  }
  const child = process.getBuiltinModule("node:child_process").spawn(program, args, { stdio: "inherit", ...options });
  process.exitCode = await new Promise<number>((resolve, reject) => {
    child.on("error", (error: NodeJS.ErrnoException) =>
      reject(new InputError(`${program}: cannot start it (${error.code})`)),
    );
    child.on("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal as NodeJS.Signals]));
  });
}
