import { check } from "../../analysis/check/index.js";
import { initPolicy } from "../../analysis/check/init.js";
import { parsePolicy } from "../../analysis/check/policy.js";
import { checkText } from "../../render/text/check.js";
import { plural } from "../../wording/words.js";
import { defineCommand, FAIL_ON_OPTION, FILE_ARGUMENT, GATE_FORMAT_OPTION, OUTPUT_OPTION, toJson } from "../command.js";
import { printGate } from "../gate.js";
import { displayName, loadMachine, readBytes, writeOutput } from "../io.js";
import { notify } from "../streams.js";

export const checkCommand = defineCommand({
  usage: "check [file]",
  summary: "What is wrong with a machine",
  examples: [
    ["check", "This machine, with no baseline"],
    ["check --baseline good.json --require acs", "Also what changed; fail if ACS cannot be read"],
    ["check good.json --init -o policy.json", "Write a policy from a good machine"],
    ["check --policy policy.json --format junit", "For a CI system"],
  ],
  positionals: { file: FILE_ARGUMENT },
  options: {
    baseline: {
      type: "string",
      requiresArg: true,
      describe: "A good snapshot of this machine, or of another of its model",
    },
    peers: { type: "boolean", describe: "The baseline is of another machine (default: if the host names differ)" },
    policy: { type: "string", requiresArg: true, describe: "Expectations, severities and waivers" },
    require: { type: "string", array: true, requiresArg: true, describe: "Fail if this rule cannot be checked" },
    init: {
      type: "boolean",
      conflicts: ["baseline", "policy"],
      describe: "Write a policy that expects what this machine has",
    },
    "fail-on": FAIL_ON_OPTION,
    format: GATE_FORMAT_OPTION,
    output: OUTPUT_OPTION,
  },
  async run(args) {
    const policy =
      args.policy === undefined ? undefined : parsePolicy(readBytes(args.policy), displayName(args.policy));
    const baseline = args.baseline === undefined ? undefined : await loadMachine(args.baseline);
    const machine = await loadMachine(args.file);
    const report = check(machine, {
      baseline,
      policy,
      peers: args.peers,
      require: args.require?.flatMap((rules) => rules.split(",")),
    });
    if (args.init) {
      writeOutput(args.output, toJson(initPolicy(machine)));
      const { length } = report.findings;
      return notify(
        length > 0
          ? [`this machine has ${plural(length, "finding")}, which the policy does not waive; run check to see`]
          : [],
      );
    }
    printGate(report, args, { verdicts: [report], asText: checkText });
  },
});
