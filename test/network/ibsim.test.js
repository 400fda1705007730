// What the real tools print of fabrics in ibsim, and the routes that the real OpenSM sets there.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { network, openCabling, pathThrough, redactCabling } from "../../host/api/index.js";
import { fatTree } from "../support/fabrics.js";
import { simulator, withIbsim } from "../support/ibsim.js";
import { testNeeding } from "../support/needs.js";
import { brief, cablesOf, describedCables } from "../support/networks.js";
import { seeded } from "../support/random.js";

const TOOLS = [
  ["ibnetdiscover"],
  ["ibnetdiscover", "-p"],
  ["ibnetdiscover", "-g"],
  ["iblinkinfo"],
  ["iblinkinfo", "-l"],
];
const FABRICS = {
  "two tiers": { counts: [1, 3], build: () => fatTree({ groups: 3, rate: "4xEDR" }) },
  "three tiers": { counts: [1, 3, 5], build: () => fatTree({ pods: 2, groups: 2, cores: 2, rate: "4xEDR" }) },
};
const listings = (run) => TOOLS.map((tool) => [tool.join(" "), run(...tool)]);

function plantFaults(fabric) {
  fabric.swap("node02 mlx5_1", "node02 mlx5_3");
  fabric.move("node11 mlx5_0", "leaf-0-0");
  fabric.setRate("node05 mlx5_2", 1, "1xEDR");
  fabric.setRate("leaf-1-1", fabric.uplinks("leaf-1-1")[0], "4xQDR");
  fabric.unplug("node07 mlx5_3");
  fabric.unplug("leaf-2-2", fabric.uplinks("leaf-2-2")[1]);
  return fabric;
}

for (const [name, { counts, build }] of Object.entries(FABRICS)) {
  testNeeding(simulator, `${name}: every tool gives the cables that were laid, and no finding`, () =>
    withIbsim(build(), (run) => {
      for (const [tool, text] of listings(run)) {
        const report = network(openCabling(text));
        assert.equal(cablesOf(report), describedCables(build()), tool);
        assert.equal([report.findings, report.notices], [[], []], tool);
        assert.equal(report.passed.toSorted(), ["cable-rate", "island", "missing-port", "rail", "uplinks"], tool);
        for (const { name, tier } of report.switches) assert.is(tier, build().find(name).tier, `${tool}: ${name}`);
      }
    }),
  );

  testNeeding(simulator, `${name}: switch counts equal ibtracert's, with faults and without`, async () => {
    for (const fabric of [build(), plantFaults(build())]) {
      await withIbsim(fabric, (run) => {
        const text = run("ibnetdiscover", "-p");
        const ports = [...text.matchAll(/^CA +(\d+) .*\( '(\S+) (\S+)' - /gm)];
        const [cabling, random, seen] = [openCabling(text), seeded(1), new Set()];
        // One port to every other, and then any two.
        for (const [at, to] of [...ports, ...ports].entries()) {
          const from = at < ports.length ? ports[0] : random.pick(ports);
          if (from === to) continue;
          const traced = run("ibtracert", from[1], to[1]).match(/-> switch port/g).length;
          const ends = [from, to].map(([, , host, port]) => `${host}:${port}`);
          assert.is(pathThrough(cabling, ...ends).network.switches, traced, ends.join(" to "));
          seen.add(traced);
        }
        assert.equal([...seen].sort(), counts);
      });
    }
  });

  testNeeding(simulator, `${name}: each planted fault is found once, alone and against a baseline`, async () => {
    const before = await withIbsim(build(), listings);
    for (const [at, [tool, text]] of (await withIbsim(plantFaults(build()), listings)).entries()) {
      const alone = ["cable-rate", "cable-rate node05", "missing-port node07", "rail node02", "rail node11"];
      const expected = [...alone.map((one) => `error ${one}`), "warning uplinks"];
      assert.equal(brief(network(openCabling(text))), expected, tool);
      const redacted = network(openCabling(redactCabling(text)));
      assert.equal(
        redacted.findings.map(({ rule }) => rule).sort(),
        expected.map((one) => one.split(" ")[1]),
        `${tool}, redacted`,
      );
      // From another tool, and with other LIDs.
      const baseline = openCabling(before.at(at - 1)[1]);
      const changes = ["cable-missing", "cable-missing node07", "cable-slowed", "cable-slowed node05"];
      assert.equal(
        brief(network(openCabling(text), { baseline })),
        [...changes, "rail node02", "rail node11"].map((one) => `error ${one}`),
        `${tool}, with a baseline`,
      );
    }
  });
}

testNeeding(simulator, "before a subnet manager has run, the cables are the same and a notice says so", () => {
  const fabric = FABRICS["two tiers"].build();
  const readAll = (run) => {
    for (const [tool, text] of listings(run)) {
      const report = network(openCabling(text));
      assert.equal(cablesOf(report), describedCables(fabric), tool);
      assert.is(/no subnet manager/.test(report.notices.join()), tool.startsWith("iblinkinfo"), tool);
    }
  };
  return withIbsim(fabric, readAll, { hasManager: false });
});

test.run();
