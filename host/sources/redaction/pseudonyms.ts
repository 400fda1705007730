// Keyed stand-ins for identifiers. Each depends only on the key and the identifier's letters and digits, so equal
// identifiers stay equal in every source and snapshot, however a tool spells them, and different ones stay different.
import libraries from "../libraries.cjs";
import { toHex } from "../sysfs/recorder.js";

/** What devices and firmware give when they have no identifier. Readers rely on these. */
const PLACEHOLDER = /^([0f]*|na|none|unknown|notspecified|defaultstring|tobefilledbyoem)$/;
const PREFIX = /^(GPU-|MIG-|0x)?(.*)$/is;
/** Anything shorter is a number such as a port's, and names nothing. */
const SHORTEST = 3;
/** Longer text is no real identifier, and would only make the cipher slow. */
const LONGEST = 256;

const radixOf = (symbols: string): number => (/^\d+$/.test(symbols) ? 10 : /^[\da-f]+$/.test(symbols) ? 16 : 36);

export class Pseudonyms {
  private readonly secret: Uint8Array;
  private readonly made = new Map<string, string>();

  constructor(key: string) {
    this.secret = libraries.hashes().sha256(new TextEncoder().encode(key));
  }

  /** A serial number, UUID, MAC or GUID, with the same length, separators, case and kind of digits. */
  serial(text: string): string {
    const [, prefix = "", body] = PREFIX.exec(text) as RegExpExecArray;
    const symbols = body.replace(/[^\da-z]/gi, "").toLowerCase();
    if (symbols.length < SHORTEST || PLACEHOLDER.test(symbols)) return text;
    const standIn = symbols.length > LONGEST ? "0".repeat(symbols.length) : this.permute(symbols);
    const cased = /[a-z]/.test(body) ? standIn : standIn.toUpperCase();
    let at = 0;
    return prefix + body.replace(/[\da-z]/gi, () => cased[at++]);
  }

  /** A name of any length: `host-3f9a1c20e47b`. */
  name(kind: string, text: string): string {
    const digest = libraries.hashes().sha256(Uint8Array.from([...this.secret, ...new TextEncoder().encode(text)]));
    return `${kind}-${toHex(digest.subarray(0, 6))}`;
  }

  /** Format-preserving encryption (FF1), repeated until the result is of the same kind, which keeps it one to one. */
  private permute(symbols: string): string {
    let result = this.made.get(symbols);
    if (result) return result;
    const radix = radixOf(symbols);
    const cipher = libraries.ciphers().FF1(radix, this.secret);
    result = symbols;
    do {
      const digits: number[] = cipher.encrypt([...result].map((symbol) => Number.parseInt(symbol, radix)));
      result = digits.map((digit) => digit.toString(radix)).join("");
    } while (radixOf(result) !== radix || PLACEHOLDER.test(result));
    this.made.set(symbols, result);
    return result;
  }
}
