import { enforceLimit, LIMITS } from "./limits.js";

const [QUOTE, COMMA, BACKSLASH, OPEN, CLOSE] = [...'",\\{}'].map((character) => character.charCodeAt(0));
/** Square brackets differ from curly ones by this bit. */
const CURLY = 0x20;

/** Counts before parsing, since a few bytes of JSON can become an object, and nesting can overflow the stack later. */
export function enforceJsonLimits(text: string): void {
  let values = 0;
  let depth = 0;
  for (let at = 0; at < text.length && values <= LIMITS.jsonValues && depth <= LIMITS.nesting; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === COMMA) values++;
    else if ((code | CURLY) === CLOSE) depth--;
    else if ((code | CURLY) === OPEN) {
      values++;
      depth++;
    }
  }
  enforceLimit("nesting", depth, "levels of JSON");
  enforceLimit("jsonValues", values, "JSON values");
}

/** A quick count that takes marks inside strings for values too, so that it errs only on the side of too many. */
export function mayHaveTooManyValues(text: string): boolean {
  let marks = 0;
  for (const mark of text.length > LIMITS.jsonValues ? ",{[" : "") {
    for (let at = text.indexOf(mark); at >= 0 && marks <= LIMITS.jsonValues; at = text.indexOf(mark, at + 1)) marks++;
  }
  return marks > LIMITS.jsonValues;
}
