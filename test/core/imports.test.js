// The linter is what keeps the architecture, so each of its walls is shown to stand.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratch } from "../support/cli.js";
import { ROOT } from "../support/needs.js";

const ROWS = [
  ["cli", "web"],
  ["api"],
  ["render"],
  ["analysis"],
  ["wording"],
  ["collect"],
  ["sources"],
  ["core"],
  ["model"],
  ["snapshot"],
];
const IN_NODE = ["cli", "collect"];
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));

function plantedImports(folder) {
  const inNode = IN_NODE.includes(folder);
  const others = ROWS.flat().filter((other) => other !== folder);
  const isAllowed = (other) => rowOf(other) > rowOf(folder) && (inNode || !IN_NODE.includes(other));
  return [
    ...others.flatMap((other) => [
      [`host/${folder}`, `import "../${other}/x.js";`, isAllowed(other)],
      [`host/${folder}/deep`, `export * from "../../${other}/deep/x.js";`, isAllowed(other)],
    ]),
    [`host/${folder}`, 'export { Flag } from "../../assembly/layout.js";', folder === "core"],
    [`host/${folder}/deep`, 'import "../../../assembly/layout-check.js";', folder === "core"],
    [`host/${folder}`, 'import "../../assembly/registers.js";', true],
    [`host/${folder}`, 'import "node:fs";', inNode],
    [`host/${folder}`, "process.exit();", inNode],
  ];
}

test("imports point down, only host/core knows the layout, and what runs in browsers needs no Node", () => {
  const cases = [...ROWS.flat().flatMap(plantedImports), ["assembly", 'import "../host/core/node";', false]];
  const root = scratch();
  copyFileSync(join(ROOT, ".biome.json"), join(root, ".biome.json"));
  for (const [at, [folder, code]] of cases.entries()) {
    const file = join(root, folder, `case${at}.ts`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${code}\n`);
  }
  const options = ["lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none", "."];
  const { stdout } = spawnSync(join(ROOT, "node_modules/.bin/biome"), options, { cwd: root, encoding: "utf8" });
  const refused = new Set([...stdout.matchAll(/^::error title=lint.*case(\d+)\.ts/gm)].map(([, at]) => Number(at)));
  const misjudged = cases.filter(([, , isAllowed], at) => isAllowed === refused.has(at));
  assert.equal(misjudged, []);
});

test("a circle of imports is refused, even one of types", () => {
  const root = scratch();
  copyFileSync(join(ROOT, ".biome.json"), join(root, ".biome.json"));
  mkdirSync(join(root, "host/model"), { recursive: true });
  for (const [own, other] of ["AB", "BA"])
    writeFileSync(
      join(root, `host/model/${own}.ts`),
      `import type { ${other} } from "./${other}.js";\nexport type ${own} = ${other}[];\n`,
    );
  const options = ["lint", "--vcs-enabled=false", "--reporter=github", "."];
  assert.match(
    spawnSync(join(ROOT, "node_modules/.bin/biome"), options, { cwd: root, encoding: "utf8" }).stdout,
    "noImportCycles",
  );
});

test.run();
