// The options of the commands that ask this machine.
import { DEFAULT_TIMEOUT_SECONDS } from "../collect/index.js";
import { LIBRARY_COLLECTORS } from "../collect/libraries/index.js";

const KINDS = LIBRARY_COLLECTORS.map(({ kind }) => kind);
const flagOf = (kind: string): string => `${kind}-library`;
export const TEXT = { type: "string", requiresArg: true } as const;
export const LIBRARY_OPTIONS: Record<never, never> = Object.fromEntries(
  KINDS.map((kind) => [flagOf(kind), { ...TEXT, group: "Load this file in place of the usual library:" }]),
);

export const TIMEOUT_OPTION = {
  type: "number",
  requiresArg: true,
  default: DEFAULT_TIMEOUT_SECONDS,
  describe: "Seconds that each source may take",
} as const;

export function librariesIn(args: Record<string, unknown>): Record<string, string | undefined> {
  return Object.fromEntries(KINDS.map((kind) => [kind, args[flagOf(kind)] as string | undefined]));
}
