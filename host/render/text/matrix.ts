import type { DeviceSummary } from "../../snapshot/generated/common.js";
import type { MatrixReport } from "../../snapshot/generated/matrix.js";
import { indexNames } from "../../wording/words.js";
import { explainWords, wordColour } from "./colours.js";
import { type Colour, page, paint, printable, type Terminal, table } from "./terminal.js";

type Cell = string | number | null;

/** Columns that do not fit go on in another block below. */
function grid(terminal: Terminal, title: string, labels: string[], cells: Cell[][]): string[] {
  const names = labels.map(printable);
  const texts = cells.map((row) => row.map((cell) => printable(String(cell ?? "?"))));
  const lead = names.reduce((most, name) => Math.max(most, name.length), 0);
  const widths = names.map((name, at) => texts.reduce((most, row) => Math.max(most, row[at].length), name.length) + 1);
  const lines = [paint(terminal, "bold", title)];
  for (let first = 0, end = 0; first < names.length; first = end) {
    for (let used = lead; end < names.length && (end === first || used + widths[end] <= terminal.width); end++) {
      used += widths[end];
    }
    const line = (name: string, row: string[], colourOf: (text: string) => Colour | undefined): string =>
      name.padEnd(lead) +
      row
        .slice(first, end)
        .map((text, at) => paint(terminal, colourOf(text), text.padStart(widths[first + at])))
        .join("");
    if (first > 0) lines.push("");
    lines.push(line("", names, () => "bold"));
    for (const [at, row] of texts.entries()) lines.push(line(names[at], row, wordColour));
  }
  return lines;
}

function deviceTable(terminal: Terminal, devices: DeviceSummary[]): string[] {
  const rows = devices.map(({ label, address, slot, numa, cpus, name, interfaces, indices, uuid }) => {
    const aliases = [...interfaces, ...indexNames(indices), ...(uuid ? [uuid] : [])].join(", ");
    const names = name && aliases ? `${name} (${aliases})` : name || aliases;
    return [label, address ?? "", slot ?? "", `${numa ?? ""}`, cpus && cpus.length <= 24 ? cpus : "", names];
  });
  return table(terminal, ["Device", "Address", "Slot", "NUMA", "CPUs", "Name"], rows);
}

export function matrixText({ devices, switches, pcie, link }: MatrixReport, terminal: Terminal): string {
  if (devices.length === 0) return "No devices of the kinds asked for. `--devices all` lists every PCI function.\n";
  const labels = devices.map(({ label }) => label);
  // Where a fabric is the best link, the first matrix hides the PCIe class.
  const onFabric = labels.flatMap((_, a) => (link[a].some((word, b) => pcie[a][b] && word !== pcie[a][b]) ? a : []));
  const among = <T>(row: T[]): T[] => onFabric.map((at) => row[at]);
  const knowsSwitches = switches.some((row, a) => row.some((count, b) => a !== b && count !== null));
  const words = new Set<string | null>();
  for (const row of [...link, ...among(pcie).map(among)]) for (const word of row) words.add(word);
  if (knowsSwitches && switches.some((row) => row.includes(null))) words.add(null);
  return page([
    grid(terminal, "Best link", labels, link),
    onFabric.length > 0 && grid(terminal, "PCIe class beneath the fabric", among(labels), among(pcie).map(among)),
    knowsSwitches && grid(terminal, "PCIe switches on the path", labels, switches),
    deviceTable(terminal, devices),
    explainWords(terminal, words),
  ]);
}
