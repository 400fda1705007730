const NUMBERS = [
  "0",
  "1",
  "-1",
  "7f",
  "ff",
  "255",
  "256",
  "ffff",
  "65536",
  "ffffffff",
  "2147483648",
  "4294967296",
  "1e9",
  "0.5",
  "9".repeat(24),
  "",
];
const TOKENS = [
  ...["__proto__", "constructor", "toString", "\0", "\r", "\t", "\n", "\x1b[31m", "\u202e", "\ud800", "é"],
  ...["<", ">", "&amp;", "&x;", '"', "\\", "/", "..", "[", "]", "{", "}", "|", "+-", "\\-", "-", ",", ":", " "],
  ...["NV18", "X", "N/A", "0-4294967295", "0000:00:00.0", "ffffffff:ff:1f.7", "0xf...f"],
];

function matchIn(text, pattern, random) {
  const from = random.between(0, text.length);
  const match = pattern.exec(text.slice(from));
  return match ? [from + match.index, from + match.index + match[0].length] : [from, from];
}

const spliced = (text, [from, to], piece) => text.slice(0, from) + piece + text.slice(to);
const lines = (text, random) => matchIn(text, new RegExp(`(?<=\\n)(.*\\n){1,${random.pick([1, 1, 3, 30])}}`), random);
const span = (text, random) => matchIn(text, new RegExp(`[^]{1,${random.pick([1, 4, 40])}}`), random);
const ADDRESS = /[0-9a-f]{2}:[01][0-9a-f]\.[0-7]/i;

const MUTATIONS = [
  (text, random) => spliced(text, matchIn(text, /\d[0-9a-f]*/i, random), random.pick(NUMBERS)),
  (text, random) => spliced(text, matchIn(text, /[0-9a-f]/i, random), random.hex(1)),
  (text, random) => spliced(text, matchIn(text, /\b[0-9a-f]{2}\b/i, random), random.hex(2)),
  (text, random) => spliced(text, matchIn(text, /\w+/, random), random.pick(TOKENS)),
  (text, random) => spliced(text, matchIn(text, /(?<==")[^"]*(?=")/, random), random.pick([...NUMBERS, ...TOKENS])),
  (text, random) => spliced(text, matchIn(text, /\w+/, random), text.slice(...matchIn(text, /\b\w+/, random))),
  (text, random) => spliced(text, matchIn(text, ADDRESS, random), text.slice(...matchIn(text, ADDRESS, random))),
  (text, random) => spliced(text, span(text, random), random.pick(["", ...TOKENS])),
  (text, random) => spliced(text, lines(text, random), ""),
  (text, random) => spliced(text, lines(text, random), text.slice(...lines(text, random))),
  (text, random, other) => spliced(text, lines(text, random), other.slice(...lines(other, random))),
  (text, random) => spliced(text, span(text, random), random.pick(TOKENS).repeat(random.chance(0.2) ? 50_000 : 3)),
  (text, random) => text.slice(0, random.between(0, text.length)),
  (text, random) => {
    const [from, to] = random.pick([span, lines])(text, random);
    const times = random.chance(0.03) ? 100_000 / (to - from + 1) : random.between(2, 9);
    return spliced(text, [from, to], text.slice(from, to).repeat(times));
  },
];

/** One change, which may borrow from `other`. */
export function mutateText(text, random, other = text) {
  return random.pick(MUTATIONS)(text, random, other);
}

/** Changes bytes of hexadecimal text, and keeps it hexadecimal. */
export function mutateHex(digits, random) {
  const at = random.between(0, (digits.length >> 1) - 1) * 2;
  const length = Math.min(random.pick([2, 2, 4, 8, digits.length]), digits.length - at);
  return spliced(
    digits,
    [at, at + length],
    random.pick([random.hex(length), random.hex(length), "f".repeat(length), "0".repeat(length)]),
  );
}
