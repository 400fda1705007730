interface Bunzip {
  Stream: new () => object;
  decode(input: { readByte(): number; eof(): boolean }, output: { writeByte(byte: number): void }, all: boolean): void;
}

declare const libraries: {
  bzip2(): Bunzip;
  encoding(): { legacyHookDecode(bytes: Uint8Array): string };
  gzip(): Pick<typeof import("pako"), "Inflate">;
  xml(): typeof import("saxes");
};
export = libraries;
