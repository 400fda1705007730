// CommonJS, so that each library is set up on first use: a command that opens a snapshot needs none of them.
module.exports = {
  bzip2: () => require("@openpgp/seek-bzip"),
  ciphers: () => require("@noble/ciphers/ff1.js"),
  encoding: () => require("@exodus/bytes/encoding-lite.js"),
  gzip: () => require("pako/browser/inflate"),
  hashes: () => require("@noble/hashes/sha2.js"),
  tar: () => require("modern-tar"),
  xz: () => require("xz-decompress"),
  xml: () => require("saxes"),
  yaml: () => require("yaml"),
};
