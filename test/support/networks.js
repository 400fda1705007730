// Asks the product about described fabrics.
import { network, openCabling } from "../../host/api/index.js";

export const cablingOf = (fabric, format = "ibnetdiscover") => openCabling(fabric[format]());

export const reportOn = (fabric, options) => network(cablingOf(fabric), options);

/** Each finding as "severity rule hosts", in order of those words. */
export const brief = ({ findings }) =>
  findings.map(({ severity, rule, hosts }) => [severity, rule, ...hosts].join(" ")).sort();

/** Every cable of a report, in words that hold whatever the format and the order of the lines. */
export function cablesOf({ switches, hosts, unnamed, cables }) {
  const names = new Map(switches.map(({ id, name }) => [id, name]));
  const socket = (id, port) => `${names.get(id)}[${port}]`;
  return [
    ...[...hosts, { host: "?", ports: unnamed }].flatMap(({ host, ports }) =>
      ports.map((port) => `${host} ${port.name} ${socket(port.switch, port.switchPort)} ${port.rate}`),
    ),
    ...cables.map(({ from, fromPort, to, toPort, rate }) =>
      [...[socket(from, fromPort), socket(to, toPort)].sort(), rate].join(" "),
    ),
  ].sort();
}

/** The same, from the description. */
export function describedCables({ adapters, switches }) {
  const socket = (node, port) => `${node.description}[${port}]`;
  const rateOf = (rate) => rate.replace("x", "x ");
  const all = [...adapters, ...switches].flatMap((own) =>
    [...own.cables].flatMap(([at, { node, port, rate }]) => {
      if (!own.isSwitch) return `${own.host} ${own.name} ${socket(node, port)} ${rateOf(rate)}`;
      return node.isSwitch ? [...[socket(own, at), socket(node, port)].sort(), rateOf(rate)].join(" ") : [];
    }),
  );
  return [...new Set(all)].sort();
}
