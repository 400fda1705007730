// CommonJS, so that each library is set up on first use: a command that opens a snapshot needs none of them.
module.exports = {
  bzip2: () => require("@openpgp/seek-bzip"),
  encoding: () => require("@exodus/bytes/encoding-lite.js"),
  gzip: () => require("pako/browser/inflate"),
  xml: () => require("saxes"),
};
