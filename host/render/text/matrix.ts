import { KINDS } from "../../model/facts.js";
import type { DeviceSummary } from "../../snapshot/generated/common.js";
import type { MatrixReport } from "../../snapshot/generated/matrix.js";
import { indexNames } from "../../wording/words.js";
import { explainWords, wordColour } from "./colours.js";
import { type Colour, page, paint, paragraph, printable, type Terminal, table } from "./terminal.js";

type Cell = string | number | null;

/** Columns that do not fit go on in another block below. */
function grid(terminal: Terminal, title: string, rowLabels: string[], labels: string[], cells: Cell[][]): string[] {
  const [rowNames, names] = [rowLabels, labels].map((own) => own.map(printable));
  const texts = cells.map((row) => row.map((cell) => printable(String(cell ?? "?"))));
  const lead = rowNames.reduce((most, name) => Math.max(most, name.length), 0);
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
    for (const [at, row] of texts.entries()) lines.push(line(rowNames[at], row, wordColour));
  }
  return lines;
}

function deviceTable(terminal: Terminal, devices: DeviceSummary[], isBrief: boolean): string[] {
  const rows = devices.map(({ label, address, slot, numa, cpus, name, interfaces, indices, uuid }) => {
    const aliases = isBrief ? "" : [...interfaces, ...indexNames(indices), ...(uuid ? [uuid] : [])].join(", ");
    const names = name && aliases ? `${name} (${aliases})` : name || aliases;
    return [label, address ?? "", slot ?? "", `${numa ?? ""}`, cpus && cpus.length <= 24 ? cpus : "", names];
  });
  return table(terminal, ["Device", "Address", "Slot", "NUMA", "CPUs", "Name"], rows);
}

/** Unless `isFull`, the rows are the accelerators, and the columns those and the RDMA NICs. */
export function matrixText(report: MatrixReport, terminal: Terminal, isFull = false): string {
  const { devices, switches, pcie, link, peerAccess, measured, allowed } = report;
  if (devices.length === 0) return "No devices of the kinds asked for. `--devices all` lists every PCI function.\n";
  const all = [...devices.keys()];
  const accelerators = all.filter((at) => KINDS.indexOf(devices[at].kind) < KINDS.indexOf("nic"));
  const isBrief = !isFull && accelerators.length > 0;
  const [rows, columns] = isBrief
    ? [accelerators, all.filter((at) => accelerators.includes(at) || devices[at].rdma)]
    : [all, all];
  const heading = (at: number): string =>
    devices[at].rdma ?? (devices[at].kind === "nic" ? devices[at].interfaces[0] : undefined) ?? devices[at].label;
  const part = (title: string, cell: (a: number, b: number) => Cell, down = rows, across = columns): string[] =>
    grid(
      terminal,
      title,
      down.map(heading),
      across.map(heading),
      down.map((a) => across.map((b) => cell(a, b))),
    );
  const some = (test: (a: number, b: number) => unknown): boolean =>
    rows.some((a) => columns.some((b) => a !== b && test(a, b)));
  const amongAccelerators = (title: string, cell: (a: number, b: number) => Cell): string[] =>
    part(title, (a, b) => (a === b ? "X" : cell(a, b)), accelerators, accelerators);

  // Where a fabric is the best link, the first matrix hides the PCIe class.
  const onFabric = rows.filter((a) => link[a].some((word, b) => pcie[a][b] && word !== pcie[a][b]));
  const knowsSwitches = some((a, b) => switches[a][b] !== null);
  const words = new Set<string | null>();
  for (const a of rows) for (const b of columns) words.add(link[a][b]);
  for (const a of isBrief ? [] : onFabric) for (const b of onFabric) words.add(pcie[a][b]);
  if (knowsSwitches && some((a, b) => switches[a][b] === null)) words.add(null);
  const figure = (gigabytes: number): string => `${Number(gigabytes.toFixed(gigabytes < 10 ? 1 : 0))}`;
  const hasLimits = allowed?.some((row) => row.some(Boolean));
  const leavesOut = isBrief && (rows.length < all.length || onFabric.length > 0);
  return page([
    part("Best link", (a, b) => link[a][b]),
    !isBrief && onFabric.length > 0 && part("PCIe class beneath the fabric", (a, b) => pcie[a][b], onFabric, onFabric),
    knowsSwitches && part("PCIe switches on the path", (a, b) => switches[a][b]),
    peerAccess !== undefined &&
      (accelerators.every((a) => accelerators.every((b) => a === b || peerAccess[a][b]))
        ? ["Every pair of accelerators has peer access."]
        : amongAccelerators("Peer access", (a, b) =>
            peerAccess[a][b] === null ? null : peerAccess[a][b] ? "yes" : "no",
          )),
    measured !== undefined &&
      amongAccelerators(`Measured GB/s, from row to column${hasLimits ? " / what the wiring allows" : ""}`, (a, b) => {
        const [seen, most] = [measured[a][b], allowed?.[a][b]];
        return seen && `${figure(seen)}${most ? `/${figure(most)}` : ""}`;
      }),
    deviceTable(
      terminal,
      rows.map((at) => devices[at]),
      isBrief,
    ),
    explainWords(terminal, words),
    leavesOut &&
      paragraph(terminal, "`--full` adds the NICs' own rows, other NICs, and the PCIe class beneath a fabric."),
  ]);
}
