/** The rows of a vendor's pasted matrix, each with its label first, by a split that knows nothing of headers. */
export function cellsOf(text) {
  const rows = text
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter((words) => words.indexOf("X") > 0 && words[1] !== "=");
  return rows.map((words) => words.slice(0, rows.length + 1));
}

/** The cells among the first `count` devices of a pasted matrix, without labels. */
export function linksOf(text, count) {
  return cellsOf(text)
    .slice(0, count)
    .map((row) => row.slice(1, count + 1));
}

export const square = (size, cell) =>
  Array.from({ length: size }, (_, a) => Array.from({ length: size }, (_, b) => (a === b ? "X" : cell(a, b))));

/** `nvidia-smi topo -m`, where `word` is asked with the lower number first. */
export function topoText(size, word) {
  const names = Array.from({ length: size }, (_, at) => `GPU${at}`);
  const rows = names.map((name, a) => [
    name,
    ...names.map((_, b) => (a === b ? "X" : word(Math.min(a, b), Math.max(a, b)))),
  ]);
  return `${[["", ...names], ...rows].map((cells) => cells.join("\t")).join("\n")}\n`;
}
