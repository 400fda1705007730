import { InputError } from "../../snapshot/errors.js";
import type { PlacedNic, PlaceReport } from "../../snapshot/generated/place.js";
import { page, paragraph, type Terminal, table } from "./terminal.js";

function nicText({ label, interface: name, port, sharedBy }: PlacedNic): string {
  const named = name && name !== label ? ` ${name}${port === null ? "" : `:${port}`}` : "";
  return `${label}${named}${sharedBy > 1 ? ` (shared by ${sharedBy})` : ""}`;
}

export function placeText({ devices, reasons }: PlaceReport, terminal: Terminal): string {
  const rows = devices.map(({ label, address, slot, numa, cpus, nic }) =>
    [label, address, slot, numa, cpus, nic ? nicText(nic) : "none", nic ? nic.pcie : ""].map((cell) =>
      String(cell ?? "?"),
    ),
  );
  return page([
    table(terminal, ["Device", "Address", "Slot", "NUMA", "CPUs", "NIC", "Path to NIC"], rows),
    reasons.flatMap((reason) => paragraph(terminal, reason)),
  ]);
}

/** For `eval` in a POSIX shell. */
export function placeEnvironment({ environment }: PlaceReport): string {
  if (!environment) {
    throw new InputError(
      "this evidence gives no name by which a runtime knows these devices; collect a snapshot on the machine, or use --format json",
    );
  }
  return Object.entries(environment)
    .map(([name, value]) => `export ${name}='${value.replaceAll("'", "'\\''")}'\n`)
    .join("");
}
