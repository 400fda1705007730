// The answers, by a naive walk over a machine's description. It shares nothing with the product.
import { nodesOf } from "./parts.js";

const lineage = (node) => (node ? [node, ...lineage(node.parent)] : []);

export function referencePair(a, b) {
  if (a === b) return { switches: 0, pcie: "X" };
  if (a.parent === b.parent && a.dev === b.dev) return { switches: 0, pcie: "PIX" };
  const [up, down] = [lineage(a), lineage(b)];
  const turn = up.find((node) => down.includes(node));
  const crossed = [...up.filter((node) => !down.includes(node)), ...down.filter((node) => !up.includes(node)), turn];
  const switches = crossed.filter((node) => node?.role === "up" && !node.insideCard).length;
  if (!turn) return { switches, pcie: up.at(-1).numa === down.at(-1).numa ? "NODE" : "SYS" };
  if (turn.role === "host" || turn.role === "vmd") return { switches, pcie: "PHB" };
  return { switches, pcie: switches > 1 ? "PXB" : "PIX" };
}

/** In the form of a `truth.json`. */
export function referenceTruth(machine) {
  const endpoints = nodesOf(machine).filter(({ role }) => role === "device" || role === "vmd");
  const pairs = endpoints.map((a) => endpoints.map((b) => referencePair(a, b)));
  return {
    devices: endpoints.map((node) => ({
      address: node.address,
      slot:
        lineage(node.parent)
          .find(({ slot }) => slot)
          ?.slot.toString() ?? null,
      numa: lineage(node).at(-1).numa,
    })),
    switches: pairs.map((row) => row.map(({ switches }) => switches)),
    pcie: pairs.map((row) => row.map(({ pcie }) => pcie)),
  };
}
