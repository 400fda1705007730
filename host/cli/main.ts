import { InputError } from "../snapshot/errors.js";
import { needsRestart, restart } from "./address-space.js";
import { EXIT_COULD_NOT_RUN } from "./command.js";
import { allCommands, COMMANDS } from "./commands/index.js";
import { parsePlainly } from "./plain-arguments.js";
import { tell } from "./streams.js";

async function main(all: string[]): Promise<void> {
  if (needsRestart()) return restart(all);
  const command = await COMMANDS.get(all[0])?.();
  const split = command?.startsCommand ? all.indexOf("--") : -1;
  const args = split < 0 ? all : all.slice(0, split);
  let call = command && parsePlainly(command, args.slice(1));
  call ??= await (await import("./parser.js")).parse(await allCommands(), args);
  try {
    await call?.command.run(call.args, split < 0 ? undefined : all.slice(split + 1));
  } catch (error) {
    await (await import("./gate.js")).printFailure(call?.args ?? {}, error as Error);
    throw error;
  }
}

main(process.argv.slice(2)).catch((error: Error) => {
  if (process.env.HOPSCOPE_DEBUG) console.error(error);
  const isOurs = !(error instanceof InputError);
  tell("hopscope", [isOurs ? `internal error: ${error.message} (HOPSCOPE_DEBUG=1 shows where)` : error.message]);
  process.exitCode = EXIT_COULD_NOT_RUN;
});
