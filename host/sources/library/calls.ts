import { InputError } from "../../snapshot/errors.js";
import { enforceLimit } from "../../snapshot/limits.js";
import type { Call, LibraryData, Source } from "../../snapshot/snapshot.js";

export const MISSING_SYMBOL = "missing symbol";

type Argument = string | number;

/** A library's recorded calls, looked up by name and arguments. A call that failed, or was never made, gives undefined. */
export class Calls {
  readonly list: Call[];
  /** The library hung, crashed or gave up, so calls that it would have answered are missing. */
  readonly wasCutShort: boolean;
  private readonly byKey = new Map<string, Call>();
  private readonly byName = new Map<string, Call[]>();

  constructor(source: Source) {
    this.list = (source.data as LibraryData).calls;
    this.wasCutShort = source.status !== "ok" && source.status !== "partial";
    for (const call of this.list) {
      this.byKey.set(`${call.name} ${call.args}`, call);
      const named = this.byName.get(call.name);
      if (named) named.push(call);
      else this.byName.set(call.name, [call]);
    }
  }

  get(name: string, ...args: Argument[]): Call | undefined {
    const call = this.byKey.get(`${name} ${args}`) ?? this.byKey.get(`${name} `);
    return call && (call.args.length === args.length || call.error === MISSING_SYMBOL) ? call : undefined;
  }

  /** Every call of one function, in the order made. */
  all(name: string): Call[] {
    return (this.byName.get(name) ?? []).filter((call) => call.error !== MISSING_SYMBOL);
  }

  outputs(name: string, ...args: Argument[]): Call["outputs"] {
    const call = this.get(name, ...args);
    return call?.code === 0 ? (call.outputs ?? []) : undefined;
  }

  number(name: string, ...args: Argument[]): number | undefined {
    const value = this.outputs(name, ...args)?.[0];
    if (value === undefined || value === null) return undefined;
    if (!/^-?\d{1,20}$/.test(String(value))) throw damaged(name, "a whole number");
    return Number(value);
  }

  /** Empty text counts as none. */
  text(name: string, ...args: Argument[]): string | undefined {
    return String(this.outputs(name, ...args)?.[0] ?? "").trim() || undefined;
  }

  /** The first output as a struct of at least `size` bytes. */
  struct(size: number, name: string, ...args: Argument[]): Struct | undefined {
    const outputs = this.outputs(name, ...args);
    if (!outputs) return undefined;
    const [hex] = outputs;
    if (typeof hex !== "string" || hex.length < size * 2 || /[^0-9a-f]/i.test(hex)) {
      throw damaged(name, `${size} bytes in hexadecimal`);
    }
    return new Struct(hex.toLowerCase());
  }

  /** 0, 1, … below the count that a call gave. */
  indices(name: string, ...args: Argument[]): number[] {
    const count = this.number(name, ...args) ?? 0;
    enforceLimit("libraryDevices", count, `devices in ${name}`);
    return Array.from({ length: count }, (_, index) => index);
  }
}

function damaged(name: string, expected: string): InputError {
  return new InputError(`the recorded answer of ${name} is damaged: it should be ${expected}`);
}

/** The bytes of a C struct. Every processor that these libraries run on is little-endian. */
export class Struct {
  constructor(private readonly digits: string) {}

  get length(): number {
    return this.digits.length >> 1;
  }

  hex(offset: number, length: number): string {
    return this.digits.slice(offset * 2, (offset + length) * 2);
  }

  u8(offset: number): number {
    return Number.parseInt(this.hex(offset, 1), 16);
  }

  u16(offset: number): number {
    return this.u8(offset) + this.u8(offset + 1) * 0x100;
  }

  u32(offset: number): number {
    return this.u16(offset) + this.u16(offset + 2) * 0x1_0000;
  }

  /** Exact below 2^53, which every size and count is. */
  u64(offset: number): number {
    return this.u32(offset) + this.u32(offset + 4) * 0x1_0000_0000;
  }

  bytes(offset: number, length: number): Uint8Array {
    return Uint8Array.from({ length }, (_, index) => this.u8(offset + index));
  }

  /** A `char[length]`; empty text counts as none. */
  text(offset = 0, length = this.length - offset): string | undefined {
    return new TextDecoder().decode(this.bytes(offset, length)).split("\0", 1)[0].trim() || undefined;
  }

  uuid(offset = 0): string {
    return this.hex(offset, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
}
