// Generated trees, read by hwloc and pciutils too: the generator must not merely agree with us.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { collect, describe, diff, matrix, open } from "../../host/api/node.js";
import { scratch } from "../support/cli.js";
import { assertTruth } from "../support/formats.js";
import { nodesOf } from "../support/machines/parts.js";
import { randomMachine } from "../support/machines/random.js";
import { referenceTruth } from "../support/machines/reference.js";
import { writeSysfs } from "../support/machines/sysfs.js";
import { findProgram, program, testNeeding } from "../support/needs.js";
import { seeded } from "../support/random.js";

/** Debian's hwloc is built for 16-bit domains, and neither tool shows VMD's nesting. */
const machines = Array.from({ length: 30 }, (_, seed) => randomMachine(seeded(seed + 1))).filter(
  (machine) => !nodesOf(machine).some(({ role }) => role === "vmd"),
);
const roots = machines.map((machine) => writeSysfs(machine, scratch()));
const output = (name, args, env) =>
  execFileSync(findProgram(name), args, { encoding: "utf8", stdio: "pipe", env: { ...process.env, ...env } });

testNeeding(
  [program("lstopo-no-graphics")],
  "hwloc finds the same tree, slots and NUMA nodes in a generated sysfs",
  async () => {
    for (const [at, root] of roots.entries()) {
      const xml = output("lstopo-no-graphics", ["--whole-io", "--of", "xml", "-"], {
        HWLOC_FSROOT: root,
        HWLOC_COMPONENTS: "linux,stop",
      });
      assertTruth(matrix(open(xml), { devices: "all" }), referenceTruth(machines[at]), `machine ${at}`, ["slot"]);
      assert.equal(
        diff(await collect({ root }), open(xml)).changes.filter(({ kind }) => kind !== "coverage"),
        [],
        `machine ${at}`,
      );
    }
  },
);

testNeeding([program("lspci")], "the core decodes config space as lspci does", async () => {
  const ROLES = { "Root Port": "root-port", "Upstream Port": "switch", "Downstream Port": "downstream-port" };
  let serials = 0;
  for (const root of roots) {
    const blocks = output("lspci", ["-Dvvv", "-O", `sysfs.path=${join(root, "sys/bus/pci")}`])
      .trim()
      .split("\n\n");
    const { nodes } = describe(await collect({ root }));
    for (const block of blocks) {
      const node = nodes.find(({ address }) => address === block.slice(0, 12));
      const field = (pattern) => pattern.exec(block)?.[1];
      const role = ROLES[field(/Express \(v2\) (\w+ Port)/)];
      if (role) assert.is(node.role, role, block);
      assert.is(node.serials.pcie, field(/Device Serial Number (\S+)/)?.replaceAll("-", ""), block);
      assert.is(node.acsControl !== null, block.includes("ACSCtl"), block);
      const width = Number(field(/LnkSta:.*Width x(\d+)/));
      if (width && !node.role.endsWith("-port")) assert.is(node.link.width, width, block);
      if (node.serials.pcie) serials++;
    }
  }
  assert.ok(serials > 20);
});

test.run();
