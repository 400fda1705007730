import { classNames, connectionBetween } from "../../../core/connection.js";
import { CoreRule } from "../../../core/inspect.js";
import { brief, located } from "../../../wording/devices.js";
import { listOf } from "../../../wording/words.js";
import { inCore } from "../in-core.js";
import { defineRule } from "../rule.js";

const amongPairs = inCore(CoreRule.Contradiction, (_first, _who, { subjects }) => {
  const pairs = subjects.map((subject) => {
    const { stated, classes = 0 } = connectionBetween(subject.node, subject.other) ?? {};
    return `${located(subject.node)} to ${brief(subject.other)} is ${stated?.word} by ${stated?.source}, but ${classNames(classes).join(" or ")} in the tree`;
  });
  return listOf(pairs, 3);
});

export const contradictionRule = defineRule({
  name: "contradiction",
  scope: "machine",
  change: null,
  isMoot: () => true,
  text: {
    finds:
      "Sources that disagree on a device's ids, NUMA node or presence, or on whether a path crosses a host bridge.",
    severity: "warning",
    needs: "two sources that describe the same devices",
    spares: "Tools that differ only on PIX or PXB, or among PHB, NODE and SYS, as healthy ones do.",
    cost: "A library that believes the wrong one picks slow paths.",
    remedy: "Check that all files come from one boot of one machine, and that no stale topology file is in use.",
  },
  run(subject, out) {
    const { disagreements, nodes, devices } = subject.machine;
    if (disagreements.length > 0) {
      const told = disagreements.map(({ node, message }) => `${located(nodes[node])}: ${message}`);
      out.fault({ severity: "warning", nodes: disagreements.map(({ node }) => nodes[node]), say: listOf(told, 3) });
    }
    if (devices.some(({ origins }) => origins.length > 1)) out.fine();
    amongPairs(subject, out);
  },
});
