// The whole command on a fabric of 32,768 ports in three tiers, and on one a tenth of that.
import { fatTree } from "../support/fabrics.js";
import { peakMegabytes, race, row, run, runHopscope } from "./measure.js";
import { saved } from "./server.js";

const SPLIT_LINES = 'require("fs").readFileSync(process.argv[1], "utf8").split("\\n").length';
const hostName = (number) => `node${String(number).padStart(4, "0")}`;

/** Groups of 32 hosts on eight rails. Each switch has as many cables up as down, and one host has two swapped. */
function threeTiers(pods, groups) {
  const fabric = fatTree({ pods, groups, hosts: 32, ports: 8, spines: 32, parallel: 1, cores: 8 * groups, hostName });
  fabric.swap("node0077 mlx5_4", "node0077 mlx5_5");
  return fabric;
}

function command(file, ...args) {
  const { stdout } = runHopscope(["network", file, ...args], { allowed: [1] });
  if (!stdout.includes("mlx5_4 and mlx5_5")) throw new Error("network lost the fault");
}

export function measure() {
  const fabric = threeTiers(32, 4);
  const files = Object.fromEntries(
    ["ibnetdiscover", "portList", "iblinkinfo"].map((format) => [format, saved("fabric.txt", fabric[format]())]),
  );
  const large = files.ibnetdiscover;
  const rows = [
    ["", large],
    [", as JSON", large, "--format", "json"],
    [", from `ibnetdiscover -p`", files.portList],
    [", from `iblinkinfo`", files.iblinkinfo],
  ].flatMap(([how, file, ...args]) => {
    const contenders = [() => command(file, ...args), () => run(process.execPath, ["-e", SPLIT_LINES, file])];
    const [ours, reference] = race(contenders, { rounds: 7, warmUp: 1 });
    return [
      row(`\`network\`, 32,768 ports${how}`, ours, "Node splits its lines", reference, 10),
      row(`\`network\`, 32,768 ports${how}, memory`, peakMegabytes(["network", file, ...args]), "limit", 512, 1, "MB"),
    ];
  });
  // Ten times as many pods of 1,024 ports.
  const sizes = [3, 30].map((pods) => saved("fabric.txt", threeTiers(pods, 4).ibnetdiscover()));
  const [small, tenfold] = race(
    sizes.map((file) => () => command(file)),
    { rounds: 7, warmUp: 1 },
  );
  return [...rows, row("`network`, 30,720 ports", tenfold, "3,072 ports", small, 12)];
}
