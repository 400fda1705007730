import type { Cells, MatrixView } from "../../analysis/matrix.js";
import { KINDS } from "../../model/facts.js";
import type { DeviceSummary } from "../../snapshot/generated/common.js";
import { indexNames } from "../../wording/devices.js";
import { explainWords } from "./colours.js";
import { type Cell, Grid } from "./grid.js";
import { pagePieces, paragraph, type Terminal, table } from "./terminal.js";

function deviceTable(terminal: Terminal, devices: DeviceSummary[], isBrief: boolean): string[] {
  const rows = devices.map(({ label, address, slot, numa, cpus, name, interfaces, indices, uuid }) => {
    const aliases = isBrief ? "" : [...interfaces, ...indexNames(indices), ...(uuid ? [uuid] : [])].join(", ");
    const names = name && aliases ? `${name} (${aliases})` : name || aliases;
    return [label, address ?? "", slot ?? "", `${numa ?? ""}`, cpus && cpus.length <= 24 ? cpus : "", names];
  });
  return table(terminal, ["Device", "Address", "Slot", "NUMA", "CPUs", "Name"], rows);
}

/** Unless `isFull`, the rows are the accelerators, and the columns those and the RDMA NICs. */
export function matrixText(view: MatrixView, terminal: Terminal, isFull = false): Iterable<string> {
  const { devices, switches, pcie, link, peerAccess, measured, allowed } = view;
  if (devices.length === 0) return ["No devices of the kinds asked for. `--devices all` lists every PCI function.\n"];
  const all = [...devices.keys()];
  const isAccelerator = (at: number): boolean => KINDS.indexOf(devices[at].kind) < KINDS.indexOf("nic");
  const accelerators = all.filter(isAccelerator);
  const isBrief = !isFull && accelerators.length > 0;
  const [rows, columns] = isBrief
    ? [accelerators, all.filter((at) => isAccelerator(at) || devices[at].rdma)]
    : [all, all];
  const heading = (at: number): string =>
    devices[at].rdma ?? (devices[at].kind === "nic" ? devices[at].interfaces[0] : undefined) ?? devices[at].label;
  const amongAccelerators = (title: string, cell: Cells<Cell>): Iterable<string> =>
    new Grid((a, b) => (a === b ? "X" : cell(a, b)), accelerators, accelerators).lines(terminal, title, heading);

  const links = new Grid(link, rows, columns);
  // Where a fabric is the best link, the first matrix hides the PCIe class.
  const onFabric = link === pcie ? [] : rows.filter((a) => all.some((b) => pcie(a, b) && link(a, b) !== pcie(a, b)));
  const beneath = !isBrief && onFabric.length > 0 ? new Grid(pcie, onFabric, onFabric) : undefined;
  const knowsSwitches = rows.some((a) => columns.some((b) => a !== b && switches(a, b) !== null));
  const counts = knowsSwitches ? new Grid(switches, rows, columns) : undefined;
  const words = [...links.values, ...(beneath?.values ?? []), ...(counts?.values.has(null) ? [null] : [])];
  const figure = (gigabytes: number): string => `${Number(gigabytes.toFixed(gigabytes < 10 ? 1 : 0))}`;
  const hasLimits = allowed && accelerators.some((a) => accelerators.some((b) => allowed(a, b)));
  const leavesOut = isBrief && (rows.length < all.length || onFabric.length > 0);
  return pagePieces([
    links.lines(terminal, "Best link", heading),
    beneath?.lines(terminal, "PCIe class beneath the fabric", heading),
    counts?.lines(terminal, "PCIe switches on the path", heading),
    peerAccess !== undefined &&
      (accelerators.every((a) => accelerators.every((b) => a === b || peerAccess(a, b)))
        ? ["Every pair of accelerators has peer access."]
        : amongAccelerators("Peer access", (a, b) =>
            peerAccess(a, b) === null ? null : peerAccess(a, b) ? "yes" : "no",
          )),
    measured !== undefined &&
      amongAccelerators(`Measured GB/s, from row to column${hasLimits ? " / what the wiring allows" : ""}`, (a, b) => {
        const [seen, most] = [measured(a, b), allowed?.(a, b)];
        return seen && `${figure(seen)}${most ? `/${figure(most)}` : ""}`;
      }),
    deviceTable(
      terminal,
      rows.map((at) => devices[at]),
      isBrief,
    ),
    explainWords(terminal, words as (string | null)[]),
    leavesOut &&
      paragraph(terminal, "`--full` adds the NICs' own rows, other NICs, and the PCIe class beneath a fabric."),
  ]);
}
