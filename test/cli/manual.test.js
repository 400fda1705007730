// The manual's commands, code and links, held against the product.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, open, parsePolicy } from "../../host/api/index.js";
import { allCommands } from "../../host/cli/commands/index.js";
import { parse } from "../../host/cli/parser.js";
import { hopscope, PROGRAM, scratch } from "../support/cli.js";
import { ROOT } from "../support/needs.js";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocksOf = (page, language) =>
  [...read(page).matchAll(/^```(\w*)\n(.*?)^```/gms)].flatMap(([, tag, text]) => (language.test(tag) ? text : []));

const commandLines = PAGES.flatMap((page) => blocksOf(page, /^(sh|yaml)$/))
  .flatMap((text) => [...text.matchAll(/(?:^|[ (/])hopscope ([a-z]+\b[^#|>)\n]*)/gm)])
  .map(([, line]) => line.replace(/['"]/g, "").trim().split(/ +/));

test("every command in the manual parses, and those on the examples run", async () => {
  const [commands, cwd] = [await allCommands(), scratch()];
  symlinkSync(join(ROOT, "examples"), join(cwd, "examples"));
  assert.ok(commandLines.length > 30);
  for (const args of commandLines) {
    assert.ok(await parse(commands, args).catch(({ message }) => assert.unreachable(`${args.join(" ")}: ${message}`)));
    if (!args.some((word) => word.startsWith("examples/"))) continue;
    const { status, stderr } = hopscope(args, { cwd });
    assert.is(
      status,
      Number(/^(diff|check)/.test(args[0]) && args.join().includes("faulty")),
      `${args.join(" ")}: ${stderr}`,
    );
  }
});

test("the README's sample is what diff prints", () => {
  const { stdout } = hopscope(["diff", "examples/gpu-server.json", "examples/gpu-server-faulty.json"], {
    cwd: ROOT,
    env: {},
  });
  assert.match(stdout, blocksOf("README.md", /^$/)[0]);
});

test("the library's sample runs, and the policy's sample passes the example", () => {
  const [code] = blocksOf("docs/library.md", /^js$/);
  assert.match(
    execFileSync(process.execPath, ["--input-type=module", "-e", code], { cwd: ROOT, encoding: "utf8" }),
    "NV18",
  );
  const policy = parsePolicy(blocksOf("docs/check.md", /^yaml$/)[0]);
  assert.equal(check(open(read("examples/gpu-server.json")), { policy }).findings, []);
});

test("the Slurm health check drains a node only when check fails", () => {
  const folder = scratch();
  const recipe = blocksOf("docs/check.md", /^sh$/)
    .at(-1)
    .replace(/\/(run|etc\/slurm)\//g, `${folder}/`);
  writeFileSync(join(folder, "scontrol"), '#!/bin/sh\necho "$@"', { mode: 0o755 });
  symlinkSync(PROGRAM, join(folder, "hopscope"));
  const drained = (count) => {
    const severity = { "driver-fault": "off" };
    writeFileSync(
      join(folder, "policy.json"),
      JSON.stringify({ version: 1, severity, expect: [{ devices: { id: "fffe" }, count }] }),
    );
    const env = { ...process.env, PATH: folder + delimiter + process.env.PATH, SLURMD_NODENAME: "n1" };
    return spawnSync("sh", ["-c", recipe], { env, encoding: "utf8" }).stdout;
  };
  assert.match(drained(8), /^update NodeName=n1 State=DRAIN /);
  // This machine may have faults of its own.
  assert.is(drained(0) !== "", /^error/m.test(readFileSync(join(folder, "hopscope.txt"), "utf8")));
});

test("every link leads to a file, and to a heading in it", () => {
  const anchorsOf = (text) =>
    [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const page of PAGES) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(
        existsSync(join(ROOT, target)) && (!anchor || anchorsOf(read(target)).includes(anchor)),
        `${page}: ${link}`,
      );
    }
  }
});

test.run();
