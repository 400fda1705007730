// What the bandwidth tools would print of a described machine.

const table = (title, corner, rows, digits) =>
  [
    title,
    `   ${corner}${rows[0].map((_, at) => `${at}`.padStart(7)).join("")}`,
    ...rows.map(
      (row, at) => `${`${at}`.padStart(6)}${row.map((cell) => ` ${cell.toFixed(digits).padStart(6)}`).join("")}`,
    ),
  ].join("\n");

/** `rate(from, to)` is GB/s one way. */
export function p2pOutput(gpus, rate, { hasAccess = true, model = "NVIDIA H100 PCIe" } = {}) {
  const cells = (cell, own) => gpus.map((_, from) => gpus.map((_, to) => (from === to ? own : cell(from, to))));
  const devices = gpus.map(({ address }, at) => {
    const [domain, bus, device] = address.split(/[:.]/).map((part) => Number.parseInt(part, 16).toString(16));
    return `Device: ${at}, ${model}, pciBusID: ${bus}, pciDeviceID: ${device}, pciDomainID:${domain}`;
  });
  return `${[
    ...devices,
    table(
      "P2P Connectivity Matrix",
      "D\\D",
      cells(() => Number(hasAccess), 1),
      0,
    ),
    table(
      "Unidirectional P2P=Disabled Bandwidth Matrix (GB/s)",
      "D\\D",
      cells(() => 9, 1500),
      2,
    ),
    table("Unidirectional P2P=Enabled Bandwidth (P2P Writes) Matrix (GB/s)", "D\\D", cells(rate, 1500), 2),
    table(
      "Bidirectional P2P=Enabled Bandwidth Matrix (GB/s)",
      "D\\D",
      cells((a, b) => rate(a, b) + rate(b, a), 1500),
      2,
    ),
  ].join("\n")}\n`;
}

/** One all-reduce over `gpus` on each of `hosts`, whose largest message reaches `busGigabytes`. */
export function allReduceOutput(gpus, busGigabytes, { hosts = ["node001"], bytes = 2 ** 30 } = {}) {
  const ranks = hosts.flatMap((host) =>
    gpus.map(({ address }, at) => `on ${host} device  ${at} [${address.slice(0, -2)}] NVIDIA H100`),
  );
  const row = (size, rate) => {
    const half = `   812.4  ${(rate / 1.75).toFixed(2)}  ${rate.toFixed(2)}      0`;
    return `  ${size}  ${size / 4}     float     sum      -1${half}${half}`;
  };
  return `${[
    "# Collective test starting: all_reduce_perf",
    `# nThread 1 nGpus 1 minBytes 1024 maxBytes ${bytes} step: 2(factor)`,
    ...ranks.map((rank, at) => `#  Rank  ${at} Group  0 Pid  ${4100 + at} ${rank}`),
    "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong",
    row(1024, 0.1),
    row(bytes, busGigabytes),
  ].join("\n")}\n`;
}
