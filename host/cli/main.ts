import yargs from "yargs/yargs";
import { InputError, VERSION } from "../api/node.js";
import { PLAIN_TERMINAL, printable } from "../render/text/terminal.js";
import { EXIT_COULD_NOT_RUN } from "./command.js";
import { COMMANDS } from "./commands/index.js";

function fail(message: string): void {
  process.stderr.write(`hopscope: ${printable(message)}\n`);
  process.exitCode = EXIT_COULD_NOT_RUN;
}

/** yargs drops a lone `-` from positional arguments, so it crosses under another name. */
const DASH = "\0-";
const restoreDash = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(restoreDash) : value === DASH ? "-" : value;

async function main(args: string[]): Promise<void> {
  const parser = yargs(args.map((argument) => (argument === "-" ? DASH : argument)))
    .scriptName("hopscope")
    .usage("$0 <command>\n\nHow a GPU or NPU machine is wired, and what changed.")
    .epilogue("Exit codes: 0 fine, 1 a regression or a failed check, 2 could not run.")
    .locale("en")
    .parserConfiguration({ "parse-positional-numbers": false, "dot-notation": false, "greedy-arrays": false })
    .command(COMMANDS)
    .completion("completion", "Print a completion script for bash or zsh")
    .demandCommand(1, "name a command")
    .recommendCommands()
    .strict()
    .middleware((argv) => {
      for (const key of Object.keys(argv)) argv[key] = restoreDash(argv[key]);
    }, true)
    .version(VERSION)
    .alias("help", "h")
    .wrap(Math.min(process.stdout.columns ?? Infinity, PLAIN_TERMINAL.width))
    .fail((message, error) => {
      if (error && error.name !== "YError") throw error;
      throw new InputError(`${message.replace(/\s*\n\s*/g, " ")} (see --help)`);
    });
  await parser.parseAsync();
}

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(`standard output: cannot write (${error.code})`);
});
process.stderr.on("error", () => {});

main(process.argv.slice(2)).catch((error: Error) => {
  if (process.env.HOPSCOPE_DEBUG) console.error(error);
  fail(error instanceof InputError ? error.message : `internal error: ${error.message} (HOPSCOPE_DEBUG=1 shows where)`);
});
