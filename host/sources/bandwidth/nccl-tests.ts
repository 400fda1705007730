// The tables of nccl-tests and rccl-tests, alone or among a job's log.

import { normalizeAddress } from "../../model/address.js";
import type { Cite } from "../../model/citations.js";
import type { Collective, Facts, Part } from "../../model/facts.js";
import { AMD, NVIDIA } from "../../model/vendors.js";
import { textModule } from "../text/module.js";
import type { Span } from "../text/spans.js";
import { spansWhere } from "../text/spans.js";

const NAME = /^\W{0,40}Collective test starting: (\w+?)(?:_perf)?\s*$/i;
const START = /^\W{0,40}nThread \d+ nGpus \d+ /i;
const RANK =
  /^\W{0,40}Rank +(\d{1,6}) +(?:Group +\d+ +)?Pid +\d+ +on +(\S+) +device +(\d{1,3}) +\[([\da-fx:.]{1,20})\] *(.{0,80}?)\s*$/i;
/** Size, count and type; whatever columns this release has; then time, algbw, busbw and errors, out of place and in place. */
const ROW =
  /^\s*(\d{1,14})\s+\d+\s+[a-z]\w*(?:\s+(?:[a-z]+|-?\d+)){0,2}?((?:\s+[\d.e+]+\s+\d+\.\d+\s+\d+\.\d+\s+(?:N\/A|[\de+-]+)){2})\s*$/i;
/** NCCL's own lines are printed into the middle of rows. */
const LOGGED = /[a-z][\w.-]{0,80}:\d+:\d+ \[\d+\] NCCL [A-Z]+ .*/i;
const PIECE =
  /^\s*(\d{1,14}\s+\d+\s+[a-z]\w*(\s+[a-z]+)?(\s+-?\d+)?|([\d.e+]+\s+\d+\.\d+\s+\d+\.\d+\s+(N\/A|[\de+-]+)\s*){1,2})\s*$/i;

const ownPart = (line: string): string => (line.includes(" NCCL ") ? line.replace(LOGGED, "") : line);

/** The lines that are read, with each row in one piece. */
function ownLines(lines: string[]): { at: number; text: string; pieces: number[] }[] {
  const own: ReturnType<typeof ownLines> = [];
  let open: (typeof own)[number] | undefined;
  for (const [at, line] of lines.entries()) {
    const text = line.length < 4096 ? ownPart(line) : "";
    if (text.length > 300) continue;
    if ([NAME, START, RANK, ROW].some((pattern) => pattern.test(text))) own.push({ at, text, pieces: [at] });
    else if (PIECE.test(text)) {
      open = /^\s*\d+\s+\d+\s+[a-z]/i.test(text)
        ? { at, text, pieces: [at] }
        : open && { ...open, text: `${open.text} ${text}`, pieces: [...open.pieces, at] };
      if (open && ROW.test(open.text)) own.push(open);
    }
  }
  return own;
}

function read(text: string, cite?: Cite): Facts {
  const parts = new Map<string, Part>();
  const runs: (Omit<Collective, "hosts"> & { hosts: Set<string> })[] = [];
  let name: string | undefined;
  let host: string | undefined;
  for (const { at, text: line } of ownLines(text.split("\n"))) {
    const [rank, row] = [RANK.exec(line), ROW.exec(line)];
    name = NAME.exec(line)?.[1] ?? name;
    if (START.test(line) || (runs.length === 0 && (rank || row)))
      runs.push({ name, devices: [], ranks: 0, hosts: new Set(), gigabytes: 0, bytes: 0 });
    const run = runs[runs.length - 1];
    if (rank) {
      const [, , on, number, bus, model] = rank;
      host ??= on;
      run.ranks++;
      run.hosts.add(on);
      // Older releases print only the bus, and a rank that sees one GPU calls it device 0.
      const address = bus.split(":").length === 3 ? normalizeAddress(`${bus.replace(/\.\d$/, "")}.0`) : undefined;
      const id = address ?? `${bus} ${number}`;
      if (on !== host) continue;
      const vendor = /AMD|Radeon|Instinct/i.test(model) ? AMD : model ? NVIDIA : undefined;
      parts.set(id, {
        id,
        type: "device",
        kind: "gpu",
        address,
        model: model || undefined,
        vendor: vendor?.id,
        indices: address ? undefined : { cuda: Number(number) },
      });
      run.devices.push(id);
      cite?.(id, ["address", "model"], at + 1, line);
    } else if (row) {
      const figures = row[2].trim().split(/\s+/).map(Number);
      run.gigabytes = Math.max(run.gigabytes, figures[2], figures[6]);
      run.bytes = Math.max(run.bytes, Number(row[1]));
    }
  }
  const collectives = runs.filter(({ gigabytes }) => gigabytes > 0).map((run) => ({ ...run, hosts: run.hosts.size }));
  return {
    parts: [...parts.values()],
    lists: "some",
    filtered: true,
    collectives,
    notices: collectives.length === 0 ? ["nccl-tests printed no row of results"] : [],
  };
}

export const ncclTests = textModule({
  kind: "nccl-tests",
  title: "nccl-tests",
  rank: "declared",
  traits: { onlyMentions: true, ofWholeJob: true },
  recognise: (text) =>
    /nThread \d+ nGpus|algbw +busbw/i.test(text) &&
    ownLines(text.split("\n")).some(({ text: line }) => START.test(line) || ROW.test(line)),
  find: (lines) => [
    ...ownLines(lines).flatMap(({ pieces }) => pieces.map((at): Span => [at, at])),
    ...spansWhere(lines, (line) => /^\W{0,40}size .*algbw +busbw/i.test(line)),
  ],
  read,
  redact(text, redactor) {
    const lines = ownLines(text.split("\n")).map(({ text: line }) => {
      const rank = RANK.exec(line);
      return rank
        ? `# Rank ${rank[1]} Pid 1 on ${redactor.host(rank[2])} device ${rank[3]} [${rank[4]}] ${redactor.prose(rank[5])}`
        : (START.exec(line)?.[0] ?? line);
    });
    return `# size algbw busbw\n${lines.join("\n")}\n`;
  },
});
