// From the files on `report`'s command line to what its page holds.

import { statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { check } from "../analysis/check/index.js";
import { diff } from "../analysis/diff/index.js";
import { digest, type FleetNode } from "../analysis/fleet/digest.js";
import { reportFleet, toUnreadable, type Unreadable } from "../analysis/fleet/index.js";
import { arrange, type Given, MOST_FILES } from "../analysis/join/sequence.js";
import { plainChunks } from "../analysis/open/json-lines.js";
import { SNAPSHOT_MARK } from "../analysis/open/text.js";
import type { Machine } from "../core/machine.js";
import type { Cabling } from "../model/cabling.js";
import { Picture } from "../render/picture/index.js";
import { changeMarks, findingMarks, missingDevices } from "../render/picture/marks.js";
import type { EmbeddedFile, ReportContents } from "../render/report.js";
import { fleetText } from "../render/text/fleet.js";
import { PLAIN_TERMINAL } from "../render/text/terminal.js";
import { element, escapeXml } from "../render/xml.js";
import { InputError } from "../snapshot/errors.js";
import type { Policy } from "../snapshot/generated/policy.js";
import { enforceLimit } from "../snapshot/limits.js";
import { serializeSnapshot } from "../snapshot/snapshot.js";
import { isGzip } from "../sources/archive/decompress.js";
import { plural } from "../wording/words.js";
import { type Location, linesWithin, load, locate, withSubfolders } from "./fleet/inputs.js";
import { displayName, isFleet, isSosreport, peekStandardInput } from "./io.js";
import { loadMachine } from "./load.js";

/** What goes into the page, and what it shows until its script has read that. */
type Filling = [contents: ReportContents, preview: string];

interface Options {
  policy?: Policy;
  network?: Cabling[];
}

const compact = ({ snapshot }: Machine): string => serializeSnapshot(snapshot, { compact: true });
export const pack = (data: string | Uint8Array): string => gzipSync(data).toString("base64");

/** Folders are named only where they tell two files apart. */
export function shortNames(files: string[]): string[] {
  const parts = files.map((file) => (file === "-" ? [displayName(file)] : resolve(file).split(sep)));
  const cut = (length: number): string[] => parts.map((own) => own.slice(-length).join("/"));
  const whole = new Set(cut(0)).size;
  let length = 1;
  while (new Set(cut(length)).size < whole) length++;
  return cut(length);
}

/** Undefined if the files are a fleet or a history. */
function ofMachines(given: Given[], { policy }: Options): Filling | undefined {
  const arranged = arrange(given, true);
  const snapshots = given.map(({ name, machine }) => ({ name, content: compact(machine) }));
  if (arranged.as === "fleet" || arranged.as === "history") return undefined;
  if (arranged.as === "change") {
    const [before, after] = [arranged.before.machine, arranged.after.machine];
    const { changes } = diff(before, after, { policy });
    const options = { marks: changeMarks(after, changes, "after"), ghosts: missingDevices(before, changes) };
    return [{ snapshots }, new Picture(after, options).toSvg()];
  }
  const { machine } = arranged.as === "machine" ? arranged : given[0];
  const marks = findingMarks(machine, check(machine, { policy }).findings);
  return [{ snapshots }, new Picture(machine, { marks }).toSvg()];
}

interface Member {
  name: string;
  isNested?: boolean;
  load(): Machine;
  /** For one that did not open: its lines, if it is JSON Lines. */
  lines?(): Member[] | undefined;
}

/** As the page would find them if the path were dropped on it. */
function membersOf(path: string, shortName: string): Member[] {
  const isFolder = path !== "-" && statSync(path, { throwIfNoEntry: false })?.isDirectory() && !isSosreport(path);
  const toMember = (location: Location, isNested: boolean): Member => {
    const within = isFolder ? `/${relative(path, location.path).replaceAll(sep, "/")}` : "";
    const name = shortName + within + location.name.slice(displayName(location.path).length);
    const lines = (): Member[] | undefined => linesWithin(location)?.map((line) => toMember(line, isNested));
    return { name, isNested, load: () => load({ ...location, name }), lines };
  };
  const isInSosreport = (folder: string): boolean =>
    relative(path, folder) !== "" && (isSosreport(folder) || isInSosreport(dirname(folder)));
  const folders = isFolder ? withSubfolders(path).filter((folder) => !isInSosreport(folder)) : [path];
  return folders.flatMap((folder, at) => locate([folder]).map((location) => toMember(location, at > 0)));
}

function ofFleet(fleet: string, members: Member[], options: Options): Filling {
  const snapshots: EmbeddedFile[] = [];
  const nodes: FleetNode[] = [];
  const unreadable: Unreadable[] = [];
  let size = 0;
  const add = ({ name, isNested, load, lines }: Member): void => {
    const file: EmbeddedFile = { name, isNested: isNested || undefined };
    try {
      const machine = load();
      if (!isNested) nodes.push({ ...digest(machine, name, options.policy, { forNetwork: true }), load });
      file.packed = pack(compact(machine));
    } catch (error) {
      const [damaged, within] = [toUnreadable(name, error), lines?.()];
      if (within) return void within.map(add);
      if (!isNested) unreadable.push(damaged);
      file.failure = damaged.reason;
    }
    size += file.packed?.length ?? 0;
    enforceLimit("reportCharacters", size, "characters of snapshots in one report; drop the folder on the analyzer");
    snapshots.push(file);
  };
  members.forEach(add);
  const text =
    nodes.length + unreadable.length > 0 && fleetText(reportFleet(nodes, unreadable, options), PLAIN_TERMINAL);
  return [{ fleet, snapshots }, text ? element("pre", {}, escapeXml(text)) : ""];
}

/** A snapshot that is all on one line may be followed by more. */
function pipesLines(): boolean {
  const head = peekStandardInput();
  let [start] = head ? [head as Uint8Array] : [];
  try {
    if (start && isGzip(start)) [start] = plainChunks([start]);
  } catch {
    // Whoever reads it next says what is wrong with it.
    return false;
  }
  return SNAPSHOT_MARK.test(new TextDecoder().decode(start).split("\n", 1)[0]);
}

export async function fill(files: string[], options: Options): Promise<Filling> {
  if (files.filter((file) => file === "-").length > 1) throw new InputError("standard input can be read only once");
  const names = shortNames(files);
  const title = files.length === 1 ? names[0] : plural(files.length, "file");
  const piped = files.includes("-") && pipesLines() ? membersOf("-", displayName("-")) : undefined;
  if (files.length > MOST_FILES || files.some(isFleet) || (piped?.length ?? 0) > 1) {
    const members = files.flatMap((file, at) => (file === "-" && piped) || membersOf(file, names[at]));
    if (members.length === 0) throw new InputError(`${files.join(", ")}: there are no snapshots here`);
    return ofFleet(title, members, options);
  }
  const given: Given[] = [];
  for (const [at, file] of files.entries())
    given.push({ name: names[at], machine: file === "-" && piped ? piped[0].load() : await loadMachine(file) });
  if (files.length === 0 && !options.network) return [{}, ""];
  const members = given.map(({ name, machine }) => ({ name, load: () => machine }));
  return (!options.network && ofMachines(given, options)) || ofFleet(files.length > 0 ? title : "", members, options);
}
