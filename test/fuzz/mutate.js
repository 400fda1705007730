// Mutations for each form of input. Those that know the form get past the checks of syntax, to the readers.
import { mutateHex, mutateText } from "./mutate-text.js";

const NUMBERS = [0, 1, 2, 3, -1, 15, 255, 256, 4095, 65_535, 2 ** 31, 2 ** 32 - 1, 2 ** 53, 0.5, 1e300];
const OTHERS = [null, true, "", "__proto__", [], {}, [[]], "18446744073709551615"];
const BLOCK = 512;

/** Every place in a JSON value, as [holder, key]. */
function placesIn(value, places = []) {
  if (typeof value !== "object" || value === null) return places;
  for (const key of Object.keys(value)) {
    places.push([value, key]);
    placesIn(value[key], places);
  }
  return places;
}

function mutatedValue(value, random) {
  if (random.chance(0.08)) return structuredClone(random.pick([...OTHERS, ...NUMBERS]));
  if (typeof value === "number") return random.pick([...NUMBERS, value + 1, value ^ (1 << random.between(0, 31))]);
  if (typeof value === "string") return (/^([0-9a-f]{2}){4,}$/.test(value) ? mutateHex : mutateText)(value, random);
  return Array.isArray(value) ? value.slice(random.between(0, value.length)).reverse() : value;
}

function mutatePlace(places, random) {
  const [holder, key] = random.pick(places);
  const put = (name, value) =>
    Object.defineProperty(holder, name, { value, enumerable: true, writable: true, configurable: true });
  const choice = random.between(0, 9);
  if (holder[key] === undefined) return;
  if (choice === 0) {
    if (Array.isArray(holder)) holder.splice(key, random.pick([1, 1, 1000]));
    else delete holder[key];
  } else if (choice === 1) {
    if (Array.isArray(holder)) holder.push(structuredClone(holder[key]));
    else put(mutateText(key, random), holder[key]);
  } else if (choice === 2) {
    // Another device's address, parent or serial: the way to cycles and duplicates.
    const [twin] = random.pick(places.filter(([, other]) => other === key));
    put(key, structuredClone(twin[key] ?? null));
  } else put(key, mutatedValue(holder[key], random));
}

function mutateJson(text, times, random) {
  if (random.chance(0.05)) return mutateText(text, random);
  const value = JSON.parse(text);
  const places = placesIn(value);
  for (let count = 0; count < times; count++) mutatePlace(places, random);
  return JSON.stringify(value);
}

function mutateConfig(text, times, random) {
  const snapshot = JSON.parse(text);
  const functions = snapshot.sources[0].data.functions.filter(({ config }) => config);
  for (let count = 0; count < times * 8; count++) {
    const entry = random.pick(functions);
    const piece = random.pick(entry.config);
    if (random.chance(0.03))
      entry.config = [{ offset: 0, bytes: piece.bytes.padEnd(8192, random.hex(random.pick([2, 8, 202]))) }];
    else if (random.chance(0.05)) piece.offset = random.between(0, 4095);
    else piece.bytes = mutateHex(piece.bytes, random);
    // The core prefers what the kernel has decoded, so without those files it rests on the bytes.
    if (random.chance(0.2)) entry.files = {};
  }
  return JSON.stringify(snapshot);
}

function mutateBytes(input, times, random) {
  const bytes = Buffer.from(input);
  for (let count = 0; count < times; count++)
    bytes[random.between(0, random.pick([16, bytes.length - 1]))] = random.between(0, 255);
  return random.chance(0.2) ? bytes.subarray(0, random.between(0, bytes.length)) : bytes;
}

function mutateTar(input, times, random) {
  const bytes = Buffer.from(input);
  const rewrite = (from, to) => {
    const text = mutateText(bytes.toString("latin1", from, to).replace(/\0+$/, ""), random);
    bytes.fill(0, from, to).write(text, from, to - from, "latin1");
  };
  for (let count = 0; count < times * 8; count++) {
    const at = random.between(0, bytes.length / BLOCK - 1) * BLOCK;
    if (bytes.toString("latin1", at + 257, at + 262) !== "ustar") {
      if (random.chance(0.5)) rewrite(at, at + BLOCK);
      else for (let left = 16; left > 0; left--) bytes[at + random.between(0, 255)] = random.between(0, 255);
      continue;
    }
    // The name, the link's target, the type or the size; then the checksum, so that the header still passes.
    if (random.chance(0.1)) bytes.write(random.pick([..."0125xLK"]), at + 156);
    else
      rewrite(
        ...(random.chance(0.01)
          ? [124, 136]
          : random.pick([
              [0, 100],
              [157, 257],
            ])
        ).map((offset) => at + offset),
      );
    const sum = bytes
      .fill(" ", at + 148, at + 156)
      .subarray(at, at + BLOCK)
      .reduce((total, byte) => total + byte, 0);
    bytes.write(`${sum.toString(8).padStart(6, "0")}\0`, at + 148);
  }
  return bytes;
}

export function mutate({ form, input }, seeds, random) {
  const times = random.pick([1, 1, 2, 4, 12]);
  if (form !== "text")
    return { json: mutateJson, config: mutateConfig, bytes: mutateBytes, tar: mutateTar }[form](input, times, random);
  const other = random.pick(seeds.filter((seed) => seed.form === "text")).input;
  let text = input;
  for (let count = 0; count < times; count++) text = mutateText(text, random, other);
  return random.chance(0.5) ? text : Buffer.from(text);
}
