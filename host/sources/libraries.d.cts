interface Bunzip {
  Stream: new () => object;
  decode(input: { readByte(): number; eof(): boolean }, output: { writeByte(byte: number): void }, all: boolean): void;
}

declare const libraries: {
  bzip2(): Bunzip;
  ciphers(): { FF1(radix: number, key: Uint8Array): { encrypt(digits: number[]): number[] } };
  encoding(): { legacyHookDecode(bytes: Uint8Array): string };
  gzip(): Pick<typeof import("pako"), "Inflate">;
  hashes(): { sha256(bytes: Uint8Array): Uint8Array };
  tar(): typeof import("modern-tar", { with: { "resolution-mode": "import" }});
  xz(): typeof import("xz-decompress");
  xml(): typeof import("saxes");
  yaml(): typeof import("yaml");
};
export = libraries;
