import type { Call, LibraryData, Source } from "../../snapshot/snapshot.js";
import { SHORT_NUMBER } from "../library/calls.js";
import { fromHex, toHex } from "../sysfs/recorder.js";
import type { Redactor } from "./redactor.js";

/** Gives a call's text or bytes without its identifiers. */
export type OutputRule = (output: string, redactor: Redactor, call: Call) => string;

export const asSerial: OutputRule = (output, redactor) => redactor.serial(output);

/** For a struct. `edit` changes its bytes in place. */
export function inStruct(edit: (bytes: Uint8Array, redactor: Redactor) => void): OutputRule {
  return (output, redactor) => {
    const bytes = fromHex(output);
    edit(bytes, redactor);
    return toHex(bytes);
  };
}

export function bytesAt(offset: number, length: number): OutputRule {
  return inStruct((bytes, redactor) => redactor.serialBytes(bytes.subarray(offset, offset + length)));
}

/**
 * A library's `redact`. `rules` are for the calls that answer with an identifier, and `harmless` matches those whose
 * text or bytes hold none. Any other text, but for a short number, is from a later release's call, and is dropped.
 */
export function redactCalls(rules: Record<string, OutputRule>, harmless: RegExp) {
  return (source: Source, redactor: Redactor): LibraryData => ({
    calls: (source.data as LibraryData).calls.map((call) => {
      const { name, outputs } = call;
      if (!outputs || harmless.test(name)) return call;
      const edit = (text: string): string | null =>
        Object.hasOwn(rules, name) ? rules[name](text, redactor, call) : SHORT_NUMBER.test(text) ? text : null;
      return { ...call, outputs: outputs.map((output) => (typeof output === "string" ? edit(output) : output)) };
    }),
  });
}
