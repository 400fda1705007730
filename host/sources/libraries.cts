// CommonJS, so that each library is set up on first use: a command that opens a snapshot needs none of them.

interface Bunzip {
  decode(input: { readByte(): number; eof(): boolean }, output: { writeByte(byte: number): void }, all: boolean): void;
}

export = {
  bzip2: (): Bunzip => require("@openpgp/seek-bzip"),
  encoding: (): { legacyHookDecode(bytes: Uint8Array): string } => require("@exodus/bytes/encoding-lite.js"),
  gzip: (): Pick<typeof import("pako"), "Inflate"> => require("pako/browser/inflate"),
  xml: (): typeof import("saxes") => require("saxes"),
};
