import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { rulesPage } from "../../scripts/rules-page.js";
import { hopscope, scratch } from "../support/cli.js";
import { program, ROOT, testNeeding } from "../support/needs.js";

const [GOOD, FAULTY, POLICY] = ["gpu-server", "gpu-server-faulty", "policy"].map((name) =>
  join(ROOT, `examples/${name}.json`),
);
const HOST = 'a"b\\c<i>&|%,:\n::error::x @someone';
const hostile = JSON.stringify({
  ...JSON.parse(readFileSync(FAULTY, "utf8").replaceAll("NVIDIA H100", "<b>|H100")),
  host: HOST,
});
const formatted = (format, ...args) => hopscope(["check", "-", "--format", format, ...args], { input: hostile });

test("the healthy example passes its policy, and the faulty one has each planted fault once", () => {
  assert.is(hopscope(["check", GOOD, "--policy", POLICY, "--baseline", GOOD, "--fail-on", "info"]).status, 0);
  const result = hopscope(["check", FAULTY, "--baseline", GOOD, "--format", "json"]);
  assert.equal(
    [result.status, result.json().findings.map(({ rule, slot }) => `${rule} ${slot}`)],
    [1, ["link-width 3", "nvlink 8", "missing 14", "acs null"]],
  );
});

test("--init writes the example's policy, and a bad policy or rule exits 2", () => {
  assert.equal(hopscope(["check", GOOD, "--init"]).json(), JSON.parse(readFileSync(POLICY, "utf8")));
  const file = join(scratch(), "bad.json");
  writeFileSync(file, '{"version": 1, "wave": []}');
  const result = hopscope(["check", GOOD, "--policy", file]);
  assert.equal([result.status, result.stderr.includes(`${file}: not a valid policy`)], [2, true]);
  assert.is(hopscope(["check", GOOD, "--require", "acs,nvlnk"]).status, 2);
});

testNeeding([program("xmllint")], "JUnit is well formed, and fails the cases that fail the run", () => {
  const query = (xpath, ...args) =>
    execFileSync("xmllint", ["--xpath", xpath, "-"], {
      input: formatted("junit", ...args).stdout,
      encoding: "utf8",
    }).trim();
  assert.equal([query("count(//failure)"), query("count(//failure)", "--fail-on", "warning")], ["2", "3"]);
  assert.is(
    query("//testsuite/@tests = count(//testcase) and //testsuite/@failures = count(//failure) and count(//b) = 0"),
    "true",
  );
});

test("each annotation is one workflow command", () => {
  const lines = formatted("github").stdout.trimEnd().split("\n");
  assert.equal(
    lines.map((line) => /^::(\w+) title=[^:,]+::/.exec(line)?.[1]),
    ["error", "error", "warning"],
  );
});

test("Prometheus text keeps to its grammar, with no series twice", () => {
  const samples = formatted("prometheus")
    .stdout.trimEnd()
    .split("\n")
    .filter((line) => !/^# (HELP|TYPE) hopscope_\w+ /.test(line));
  for (const line of samples) assert.match(line, /^hopscope_\w+(\{(\w+="([^"\\]|\\["\\n])*",?)+\})? \d+(\.\d+)?$/);
  assert.is(new Set(samples.map((line) => line.replace(/ [\d.]+$/, ""))).size, samples.length);
  assert.ok(samples.some((line) => /^hopscope_findings\{.*severity="error"\} 2$/.test(line)));
});

test("Markdown has whole rows, and no markup or mention from the snapshot", () => {
  const { stdout, status } = formatted("markdown");
  const rows = stdout.split("\n").filter((line) => line.startsWith("|"));
  assert.equal([status, rows.map((row) => row.split(/(?<!\\)\|/).length)], [1, [6, 6, 6, 6, 6]]);
  assert.not.match(stdout, /<[bi]>|@someone/);
});

test("the page of rules is the one that the code makes (npm run docs)", () => {
  assert.is(readFileSync(join(ROOT, "docs/rules.md"), "utf8"), rulesPage());
});

test.run();
