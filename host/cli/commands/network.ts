import { statSync } from "node:fs";
import { judgeWithNodes } from "../../analysis/network/index.js";
import { reportNetwork } from "../../analysis/network/report.js";
import { networkVerdicts } from "../../render/gate/fleet.js";
import { networkText } from "../../render/text/network.js";
import { InputError } from "../../snapshot/errors.js";
import { networkSummary } from "../../wording/network.js";
import {
  defineCommand,
  FAIL_ON_OPTION,
  GATE_FORMAT_OPTION,
  OUTPUT_OPTION,
  POLICY_OPTION,
  REQUIRE_OPTION,
} from "../command.js";
import { printGate } from "../gate.js";
import { loadPolicy } from "../io.js";
import { isCablingFile, loadCablings, loadNodes } from "../network-inputs.js";

export const networkCommand = defineCommand({
  usage: "network <files..>",
  summary: "The InfiniBand switches between nodes, and what is miscabled",
  examples: [
    ["network fabric.txt", "What ibnetdiscover or iblinkinfo printed"],
    ["network fabric.txt snapshots/", "With the slot and GPU of each cable"],
    ["network today.txt --baseline monday.txt", "Also the cables that moved, vanished or slowed"],
  ],
  positionals: {
    files: {
      type: "string",
      array: true,
      demandOption: true,
      describe:
        "The output of ibnetdiscover or iblinkinfo, a file for each fabric, and any snapshots or folders of them",
    },
  },
  options: {
    baseline: { type: "string", array: true, nargs: 1, describe: "An earlier listing; give it once for each fabric" },
    policy: POLICY_OPTION,
    require: REQUIRE_OPTION,
    "fail-on": FAIL_ON_OPTION,
    format: GATE_FORMAT_OPTION,
    output: OUTPUT_OPTION,
  },
  async run(args) {
    const policy = await loadPolicy(args.policy);
    const [first, ...others] = args.files;
    const stats = statSync(first, { throwIfNoEntry: false });
    const more = others.filter(isCablingFile);
    if (more.length === 0 && stats?.isDirectory())
      throw new InputError(
        `${first} is a folder, and no listing; also name the file that ibnetdiscover or iblinkinfo wrote`,
      );
    // The first file is a listing, which may come through a pipe, unless only a later one is.
    const listings = more.length === 0 || stats?.isFIFO() || isCablingFile(first) ? [first, ...more] : more;
    const cablings = loadCablings([...listings, ...(args.baseline ?? [])]);
    const nodes = await loadNodes(
      args.files.filter((file) => !listings.includes(file)),
      cablings,
      policy,
    );
    const report = reportNetwork(
      judgeWithNodes(cablings.slice(0, listings.length), nodes, {
        baseline: args.baseline && cablings.slice(listings.length),
        policy,
        require: args.require?.flatMap((rules) => rules.split(",")),
      }),
    );
    await printGate(report, args, {
      verdicts: networkVerdicts(report),
      asText: networkText,
      summary: networkSummary(report),
    });
  },
});
