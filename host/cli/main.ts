import { InputError } from "../snapshot/errors.js";
import { EXIT_COULD_NOT_RUN } from "./command.js";
import { COMMANDS } from "./commands/index.js";
import { parsePlainly } from "./plain-arguments.js";
import { tell } from "./streams.js";

async function main(args: string[]): Promise<void> {
  const call = parsePlainly(COMMANDS, args) ?? (await (await import("./parser.js")).parse(COMMANDS, args));
  await call?.command.run(call.args);
}

main(process.argv.slice(2)).catch((error: Error) => {
  if (process.env.HOPSCOPE_DEBUG) console.error(error);
  const isOurs = !(error instanceof InputError);
  tell("hopscope", [isOurs ? `internal error: ${error.message} (HOPSCOPE_DEBUG=1 shows where)` : error.message]);
  process.exitCode = EXIT_COULD_NOT_RUN;
});
