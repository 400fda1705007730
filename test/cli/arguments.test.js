import { test } from "uvu";
import * as assert from "uvu/assert";
import { allCommands } from "../../host/cli/commands/index.js";
import { parse } from "../../host/cli/parser.js";
import { parsePlainly } from "../../host/cli/plain-arguments.js";
import { hopscope } from "../support/cli.js";
import { seeded } from "../support/random.js";

const COMMANDS = await allCommands();
const WORDS = ["a.json", "-", "7", "0x10", "1e3", "007", "x y", "true", "help", "", "--", "-5", "'q'", "a=b", "a.b"];

test("whatever the quick parser accepts, yargs reads the same", async () => {
  let accepted = 0;
  for (let seed = 1; seed <= 1500; seed++) {
    const random = seeded(seed);
    const command = random.pick(COMMANDS);
    const piece = () => {
      const [name, { alias, choices, type }] = random.pick(Object.entries(command.options));
      const value = random.pick(choices && random.chance(0.9) ? choices : WORDS);
      const flag = alias && random.chance(0.5) ? `-${alias}` : `--${name}`;
      return random.pick([[random.pick(WORDS)], type === "boolean" ? [flag] : [flag, value], [`--${name}=${value}`]]);
    };
    const args = [command.usage.split(" ")[0], ...Array.from({ length: random.between(0, 4) }, piece).flat()];
    const quick = parsePlainly(command, args.slice(1));
    if (!quick) continue;
    accepted++;
    const full = await parse(COMMANDS, args);
    for (const [key, value] of Object.entries(quick.args))
      assert.equal(value, full.args[key], `${key} of ${JSON.stringify(args)}`);
  }
  assert.ok(accepted > 300);
});

test("each command has examples in its help, and they parse", async () => {
  for (const { usage, examples } of COMMANDS) {
    assert.match(hopscope([usage.split(" ")[0], "--help"]).stdout, /Examples:\n +hopscope /);
    for (const [line] of examples)
      assert.is((await parse(COMMANDS, line.split(" -- ")[0].split(" "))).command.usage, usage);
  }
});

test("a wrong command line exits 2 with one line that says why", () => {
  for (const [args, cause] of [
    [[], "name a command"],
    [["matrx"], "Did you mean matrix"],
    [["matrix", "--format", "yaml"], "Choices"],
    [["matrix", "--colour"], "Unknown argument"],
    [["redact", "a", "b"], "Unknown argument"],
    [["matrix", "--", "a"], "unexpected argument"],
    [["check", "--policy", "a", "--policy", "b"], "more than once"],
    [["place", "--count", "many"], "must be a number"],
    [["path", "--from", "GPU0"], "Missing required argument: to"],
  ]) {
    const { status, stdout, stderr } = hopscope(args);
    assert.equal(
      [status, stdout, stderr.split("\n").length, stderr.includes(cause)],
      [2, "", 2, true],
      `${args}: ${stderr}`,
    );
  }
});

test("completion offers commands, options and their values", () => {
  const offers = (...words) =>
    hopscope(["--get-yargs-completions", "hopscope", ...words], {
      env: { ...process.env, SHELL: "/bin/bash" },
    }).stdout.split("\n");
  assert.ok(
    offers("").includes("fleet") &&
      offers("check", "--").includes("--baseline") &&
      offers("check", "--format", "").includes("junit"),
  );
  assert.match(hopscope(["completion"]).stdout, "hopscope --get-yargs-completions");
});

test.run();
