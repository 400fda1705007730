// The parameters of a native call: how each is passed, and what is written down of it.
import type { Koffi } from "./koffi.js";

export type Value = string | number | null;

export interface Parameter {
  /** A koffi type. */
  type: string;
  value: unknown;
  /** What the call's `args` say of it. Pointers and buffer lengths say nothing, as they are not evidence. */
  args?: (string | number)[];
  /** What it adds to the call's `outputs`, read once the call has returned. */
  outputs?(koffi: Koffi): Value[];
}

export interface BufferParameter extends Parameter {
  value: Buffer;
}

/** Room past every buffer, in case a newer library writes more than its header once said. */
const SLACK_BYTES = 256;
const WIDEST_NUMBER_BYTES = 8;

export const NULL: Parameter = { type: "void *", value: null };

/** An input that is written down. A plain number in a call stands for `input("int", number)`. */
export function input(type: string, value: string | number): Parameter {
  return { type, value, args: [value] };
}

/** An input that is not written down, such as the length of a buffer. */
export function unrecorded(type: string, value: unknown): Parameter {
  return { type, value };
}

/** An opaque pointer, written down as the numbers that it was asked for by. */
export function handle(pointer: unknown, ...names: (string | number)[]): Parameter {
  return { type: "void *", value: pointer, args: names };
}

/** Zeroed memory for the library to fill, of which nothing is written down. */
export function buffer(size: number): BufferParameter {
  return { type: "void *", value: Buffer.alloc(size + SLACK_BYTES) };
}

/** `count` numbers of a koffi type. Those of a type that may be 64 bits wide are written as decimal strings. */
export function outNumbers(type: string, count = 1): BufferParameter {
  const memory = buffer(count * WIDEST_NUMBER_BYTES);
  const spell = /64|long|size_t/.test(type) ? String : Number;
  return { ...memory, outputs: (koffi) => [...koffi.decode(memory.value, type, count)].map((value) => spell(value)) };
}

export const outInt = (): BufferParameter => outNumbers("int");
export const outUint = (): BufferParameter => outNumbers("uint");

/** Text that ends with a NUL. */
export function outText(size: number): BufferParameter {
  const memory = buffer(size);
  return { ...memory, outputs: () => [memory.value.toString("utf8", 0, size).split("\0", 1)[0]] };
}

/** A buffer of text followed by its length, as most C interfaces take it. */
export function outTextAndLength(size: number): Parameter[] {
  return [outText(size), unrecorded("int", size)];
}

/** A struct, written down in hexadecimal. */
export function outBytes(size: number): BufferParameter {
  const memory = buffer(size);
  return { ...memory, outputs: () => [memory.value.toString("hex", 0, size)] };
}

/** Puts 32-bit words at the start of a buffer, for a parameter that is both read and written. */
export function startingWith(parameter: BufferParameter, ...words: number[]): BufferParameter {
  parameter.value.set(new Uint8Array(Uint32Array.from(words).buffer));
  return parameter;
}
