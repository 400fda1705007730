// yargs takes longer to start than most commands take to run. So a command line that is plainly right is read by
// Node's own parser, from the same declarations, and everything else is left to parser.ts.
import { parseArgs } from "node:util";
import type { Options } from "yargs";
import type { Call, Command } from "./command.js";

const camelCase = (name: string): string => name.replace(/-./g, (pair) => pair[1].toUpperCase());

function tokenize(options: Record<string, Options>, args: string[]): ReturnType<typeof parseArgs> | undefined {
  const declared = Object.entries(options).map(([name, { type, alias }]) => [
    name,
    { type: type === "boolean" ? type : "string", multiple: true, ...(alias && { short: alias }) },
  ]);
  try {
    return parseArgs({ args, options: Object.fromEntries(declared), allowPositionals: true });
  } catch {
    return undefined;
  }
}

/** Words that yargs gives a meaning of their own. */
const SPECIAL = /^(--|help|true|false|-\w.+|--[\w-]+=(["'].*)?|["'].*|)$/;

export function parsePlainly(command: Command, rest: string[]): Call | undefined {
  const tokens = !rest.some((word) => SPECIAL.test(word)) && tokenize(command.options, rest);
  if (!tokens) return undefined;
  const args: Call["args"] = {};
  for (const [key, { array, demandOption }] of Object.entries(command.positionals ?? {})) {
    if (demandOption && tokens.positionals.length === 0) return undefined;
    args[key] = array ? tokens.positionals.splice(0) : tokens.positionals.shift();
  }
  for (const [key, option] of Object.entries(command.options)) {
    const given = (tokens.values[key] ?? []) as (string | boolean)[];
    const isFit = (value: string | boolean): boolean =>
      (option.choices?.includes(value as string) ?? true) &&
      (option.type !== "number" || /^[1-9]\d{0,8}$/.test(`${value}`));
    const conflicts = given.length > 0 && [option.conflicts ?? []].flat().some((other) => `${other}` in tokens.values);
    if (
      conflicts ||
      !given.every(isFit) ||
      (given.length > 1 && !option.array) ||
      (option.demandOption && given.length === 0)
    )
      return undefined;
    const values = option.type === "number" ? given.map(Number) : given;
    args[key] = given.length === 0 ? option.default : option.array ? values : values[0];
    args[camelCase(key)] = args[key];
  }
  return tokens.positionals.length > 0 ? undefined : { command, args };
}
