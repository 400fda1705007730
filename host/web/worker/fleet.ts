// A folder of snapshots. Only a digest of each node is kept; a node is read again when it is opened.

import type { FleetNode } from "../../analysis/fleet/digest.js";
import { newestOfEach } from "../../analysis/fleet/hosts.js";
import { readNodes, reportFleet } from "../../analysis/fleet/index.js";
import { jsonLines, plainChunks } from "../../analysis/open/json-lines.js";
import { type FleetReport, type FleetSource, InputError, open } from "../../api/index.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { isGzip } from "../../sources/archive/decompress.js";
import { addMachine, type Input, isStillOpen, machineNamed, type OpenFile } from "./files.js";

/** Only workers have it, and the DOM's types leave it out. */
declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

const [FIRST_CHUNK_BYTES, CHUNK_BYTES] = [1 << 17, 1 << 20];
const PROGRESS_MILLISECONDS = 100;

let current: { report: FleetReport; nodes: Map<string, FleetNode>; opened: Map<string, OpenFile> } | undefined;

function bytesOf(blob: Blob): Uint8Array {
  enforceLimit("fileBytes", blob.size, "bytes");
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
  } catch {
    throw new InputError("it cannot be read, or has changed since its folder was opened");
  }
}

function* chunksOf(blob: Blob): Generator<Uint8Array> {
  for (let [start, end] = [0, FIRST_CHUNK_BYTES]; start < blob.size; [start, end] = [end, end + CHUNK_BYTES]) {
    yield bytesOf(blob.slice(start, end));
  }
}

/** Undefined unless it is JSON Lines. What is wrong with a file is told when it is opened. */
function linesOf({ name, content }: Input): Input[] | undefined {
  let blob = new Blob([content]);
  try {
    const lines = jsonLines(chunksOf(blob), name);
    if (lines && isGzip(bytesOf(blob.slice(0, 2))))
      blob = new Blob(Array.from(plainChunks(chunksOf(blob)), (chunk) => new Blob([chunk as BlobPart])));
    return lines?.map(({ name, range: [offset, length] }) => ({ name, content: blob.slice(offset, offset + length) }));
  } catch {
    return undefined;
  }
}

export const holdsFleet = (inputs: Input[]): boolean => inputs.some(linesOf);

function* withProgress<T>(items: T[], tell: (done: number, total: number) => void): Generator<T> {
  let told = -Infinity;
  for (const [done, item] of items.entries()) {
    if (performance.now() - told > PROGRESS_MILLISECONDS) {
      told = performance.now();
      tell(done, items.length);
    }
    yield item;
  }
}

function survey(sources: Iterable<FleetSource>, opened: OpenFile[] = []): FleetReport {
  const { nodes, unreadable } = readNodes(sources);
  current = {
    report: reportFleet(nodes, unreadable, {}),
    nodes: new Map(newestOfEach(nodes, []).map((node) => [node.host, node])),
    opened: new Map(opened.map((file) => [file.id, file])),
  };
  return current.report;
}

export function readFleet(inputs: Input[], tell: (done: number, total: number) => void): FleetReport {
  const sources = inputs
    // A name that starts with a dot is a snapshot still being written.
    .filter(({ name }) => !/\/\./.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((input) => linesOf(input) ?? input)
    .map(({ name, content }) => ({
      name,
      open: () => open(typeof content === "string" ? content : bytesOf(content), name),
    }));
  if (sources.length === 0) throw new InputError("there are no snapshots in that folder");
  return survey(withProgress(sources, tell));
}

export function fleetOfFiles(files: OpenFile[]): FleetReport {
  const sources = files
    .map(({ id }) => [id, machineNamed(id)] as const)
    .map(([name, machine]) => ({ name, open: () => machine }));
  return survey(sources, files);
}

/** An outlier's peer, a node of the group that it ties with, or another of its own group. */
function peerOf({ outliers, groups, ties }: FleetReport, host: string): string | undefined {
  const group = groups.find(({ hosts }) => hosts.includes(host));
  const rival = ties
    .find(({ fingerprints }) => fingerprints.includes(group?.fingerprint ?? ""))
    ?.fingerprints.find((one) => one !== group?.fingerprint);
  const candidates = [
    outliers.find((outlier) => outlier.host === host)?.peer,
    groups.find(({ fingerprint, standing }) => fingerprint === rival && standing === "tie")?.hosts[0],
    ...(group?.hosts.slice(0, 2) ?? []),
  ];
  return candidates.find((peer) => peer !== undefined && peer !== host);
}

/** Opens a node and, if it has one, the peer to hold it against. */
export function openNode(host: string): OpenFile[] {
  if (!current) return [];
  const { report, nodes, opened } = current;
  return [host, peerOf(report, host)].flatMap((name) => {
    const node = name === undefined ? undefined : nodes.get(name);
    if (!node) return [];
    if (!isStillOpen(opened.get(node.file))) opened.set(node.file, addMachine(node.file, node.load()));
    return opened.get(node.file) ?? [];
  });
}
