// Whole commands on a server's snapshot, NVML and CUDA included.
import { serializeSnapshot } from "../../dist/node.js";
import { fullSnapshot, playedOn } from "../support/machines/with-libraries.js";
import { findProgram } from "../support/needs.js";
import { compiler } from "../support/play.js";
import { nvswitchServer } from "../support/played-machines.js";
import { bareNode, race, row, run, runHopscope } from "./measure.js";
import { bigServer, hwloc, hwlocXml, saved } from "./server.js";

export const needs = [compiler, hwloc];

export async function measure() {
  const server = bigServer();
  const file = saved("server.json", serializeSnapshot(await fullSnapshot(server, playedOn(server, nvswitchServer))));
  const xml = hwlocXml(server);
  const [bare, matrix, diff, check, lstopo, hwlocDiff] = race([
    bareNode,
    () => runHopscope(["matrix", file]),
    () => runHopscope(["diff", file, file]),
    () => runHopscope(["check", file]),
    () => run(findProgram("lstopo-no-graphics"), ["--input", xml]),
    () => run(findProgram("hwloc-diff"), [xml, xml]),
  ]);
  return [
    row("`matrix`, whole process", matrix, "`node -e 0`", bare, 2),
    row("`diff`, whole process", diff, "`node -e 0`", bare, 2),
    row("`check`, whole process", check, "`node -e 0`", bare, 2),
    row("`matrix`, whole process", matrix, "`lstopo` on its XML", lstopo, null),
    row("`diff`, whole process", diff, "`hwloc-diff`", hwlocDiff, null),
  ];
}
