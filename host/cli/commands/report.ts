import { basename } from "node:path";
import { parsePolicy } from "../../analysis/check/policy.js";
import { fillAnalyzer } from "../../render/report.js";
import { InputError } from "../../snapshot/errors.js";
import { decompress } from "../../sources/archive/decompress.js";
import { openCabling } from "../../sources/network/index.js";
import { defineCommand, NETWORK_OPTION, OUTPUT_OPTION, POLICY_OPTION } from "../command.js";
import { displayName, readBytes, writeOutput } from "../io.js";
import { fill, pack, shortNames } from "../report-contents.js";
import { shippedFile } from "../shipped.js";
import { isTerminal, STDOUT } from "../streams.js";

export const reportCommand = defineCommand({
  usage: "report [files..]",
  summary: "The offline analyzer as one HTML file, with these snapshots inside",
  examples: [
    ["report node01.json -o report.html", "To attach to a ticket"],
    ["report before.json after.json -o report.html", "Opens on what changed"],
    ["report snapshots/ --network fabric.txt -o report.html", "A fleet, with its network"],
    ["report -o analyzer.html", "The empty analyzer"],
  ],
  positionals: {
    files: {
      type: "string",
      array: true,
      describe: "Any files that hopscope reads, the earlier first, or a folder or JSON Lines; - is standard input",
    },
  },
  options: { policy: POLICY_OPTION, network: NETWORK_OPTION, output: OUTPUT_OPTION },
  async run({ files = [], output, ...args }) {
    if (output === undefined && isTerminal(STDOUT))
      throw new InputError("the page is not for a terminal; give -o report.html");
    const policy =
      args.policy === undefined ? undefined : parsePolicy(readBytes(args.policy), displayName(args.policy));
    const listings = args.network?.map((file, at, all) => ({
      file,
      name: shortNames(all)[at],
      bytes: readBytes(file),
    }));
    const cablings = listings?.map(({ file, bytes }) => openCabling(bytes, displayName(file)));
    const [contents, preview] = await fill(files, { policy, network: cablings });
    const extras = {
      policy: policy && { name: basename(displayName(args.policy as string)), content: JSON.stringify(policy) },
      network: listings?.map(({ name, bytes }) => ({ name, packed: pack(decompress(bytes)) })),
    };
    writeOutput(output, fillAnalyzer(shippedFile("analyzer.html").toString(), { ...contents, ...extras }, preview));
  },
});
