// Opening and closing. Each action says what the page should show next.

import { byHost } from "../../analysis/fleet/hosts.js";
import { arrange, type Basis, type Given, MOST_FILES } from "../../analysis/join/sequence.js";
import { analyze, type Cabling, InputError, merge, openCabling } from "../../api/index.js";
import { distinct } from "../../model/collections.js";
import { capitalized, listOf, plural } from "../../wording/words.js";
import { addMachine, closeFiles, currentPolicy, machineNamed, type OpenFile, openFiles, setPolicy } from "./files.js";
import { Fleet, type FleetSummary, type FleetView, type Member } from "./fleet.js";
import { contentOf, folderInputs, type Input, isListing, isPolicy, linesOf, policyOf, readMachine } from "./inputs.js";
import { tell } from "./progress.js";

export interface Contents {
  files: OpenFile[];
  fleet?: FleetSummary;
  policy?: string;
}

export interface Destination {
  view: FleetView | "overview" | "compare";
  file?: string;
  against?: string;
  peers?: boolean;
  by?: Basis;
}

export interface Outcome {
  show?: Destination;
  failures?: string[];
}

/** The files of a report or of an example, each in its role. */
export interface Sorted {
  snapshots?: Input[];
  fleet?: string;
  policy?: Input;
  network?: Input[];
}

let fleet: Fleet | undefined;

/** The fleet, read again if the policy has changed. */
function judgedFleet(): Fleet | undefined {
  const policy = currentPolicy()?.rules;
  if (fleet && fleet.policy !== policy) fleet = new Fleet(fleet.name, fleet.members, fleet.cablings, policy);
  return fleet;
}

export const contents = (): Contents => ({
  files: openFiles(),
  fleet: judgedFleet()?.summary,
  policy: currentPolicy()?.name,
});

export function currentFleet(): Fleet {
  const judged = judgedFleet();
  if (!judged) throw new InputError("no fleet is open");
  return judged;
}

const isOfFleet = ({ node }: OpenFile): boolean => node !== undefined;

/** Gives undefined, and notes why, if the file is bad. */
async function orFailure<Value>(
  { name }: Input,
  failures: string[],
  read: () => Value,
): Promise<Awaited<Value> | undefined> {
  try {
    return await read();
  } catch (error) {
    failures.push(
      error instanceof InputError ? error.message : `${name}: could not be read (${(error as Error).message})`,
    );
  }
}

async function readAll(inputs: Input[], failures: string[]): Promise<Given[]> {
  const given: Given[] = [];
  for (const [done, input] of inputs.entries()) {
    tell(`Reading ${input.name}`, done, inputs.length);
    const machine = await orFailure(input, failures, () => readMachine(input));
    if (machine) given.push({ name: input.name, modified: input.modified, machine });
  }
  return given;
}

function addAll(given: Given[]): string[] {
  const ids: string[] = [];
  for (const { name, machine, modified } of given) ids.push(addMachine(name, machine, { modified }, ids));
  return ids;
}

/** Files from several folders may have one name, and a browser does not tell the folders. */
function namedApart(members: Member[]): Member[] {
  const counts = new Map<string, number>();
  return members.map((member) => {
    const count = (counts.get(member.name) ?? 0) + 1;
    counts.set(member.name, count);
    return count > 1 ? { ...member, name: `${member.name} (${count})` } : member;
  });
}

function openFleet(name: string, members: Member[], cablings: Cabling[] = []): Destination {
  // A listing that was opened alone is waiting for its snapshots.
  const waiting = fleet?.members.length === 0 && cablings.length === 0 ? fleet.cablings : cablings;
  fleet = new Fleet(name, namedApart(members), waiting, currentPolicy()?.rules);
  closeFiles(isOfFleet);
  return { view: fleet.firstView };
}

function setListings(cablings: Cabling[]): void {
  const members = fleet?.members ?? [];
  const name =
    fleet && members.length > 0
      ? fleet.name
      : listOf(
          cablings.map((cabling) => cabling.name),
          2,
        );
  const isEmpty = members.length + cablings.length === 0;
  fleet = isEmpty ? undefined : new Fleet(name, members, cablings, currentPolicy()?.rules, fleet);
}

const joinedName = (given: Given[]): string => given.map(({ name }) => name).join(" + ");

function showMachines(given: Given[], isOrdered: boolean, failures: string[]): Destination {
  const arranged = arrange(given, isOrdered);
  if (arranged.as === "fleet" || arranged.as === "history") return openFleet(plural(given.length, "file"), given);
  if (arranged.as === "machine" && given.length > 1)
    return { view: "overview", file: addMachine(joinedName(given), arranged.machine) };
  const ids = addAll(given);
  if (arranged.as === "change") {
    const [against, file] = [arranged.before, arranged.after].map((one) => ids[given.indexOf(one)]);
    return { view: "compare", file, against, by: arranged.basis };
  }
  if (arranged.as === "apart") failures.push(`${capitalized(arranged.reason)}. Each is open by itself.`);
  return { view: "overview", file: ids[0] };
}

export async function openSorted(sorted: Sorted, isOrdered = true): Promise<Outcome> {
  const { snapshots = [], policy, network = [] } = sorted;
  const failures: string[] = [];
  const rules = policy && (await orFailure(policy, failures, () => policyOf(policy)));
  if (policy && rules) setPolicy({ name: policy.name, rules });
  const cablings: Cabling[] = [];
  for (const input of network)
    await orFailure(input, failures, () => cablings.push(openCabling(contentOf(input), input.name)));

  if (snapshots.length > 0 && (sorted.fleet !== undefined || cablings.length > 0))
    return { failures, show: openFleet(sorted.fleet ?? plural(snapshots.length, "file"), snapshots, cablings) };
  if (cablings.length > 0) {
    const others = fleet?.cablings.filter(({ name }) => !cablings.some((cabling) => cabling.name === name)) ?? [];
    setListings([...others, ...cablings]);
    return { failures, show: { view: "network" } };
  }
  const given = await readAll(snapshots, failures);
  return { failures, show: given.length > 0 ? showMachines(given, isOrdered, failures) : undefined };
}

/** Whatever was dropped, picked or pasted. A file from a folder has the folder in its name. */
export async function openInputs(inputs: Input[]): Promise<Outcome> {
  const loose = inputs.filter(({ name }) => !name.includes("/"));
  const inFolders = folderInputs(inputs.filter(({ name }) => name.includes("/")));
  if (loose.length + inFolders.length === 0) throw new InputError("there are no snapshots in that folder");
  tell("Looking at the files");
  const network = loose.filter(isListing);
  const [policy, ...morePolicies] = loose.filter(isPolicy);
  if (morePolicies.length > 0)
    throw new InputError(`${policy.name} and ${morePolicies[0].name} are both policies; give one`);
  const files = loose.filter((input) => input !== policy && !network.includes(input));
  const isMany = files.length > MOST_FILES;
  const lines = files.map((input) => (isMany ? undefined : linesOf(input)));
  const snapshots = [...inFolders, ...files.flatMap((input, at) => lines[at] ?? input)];
  const isFleet = isMany || lines.some(Boolean) || inFolders.some(({ name }) => name.includes("/"));
  const names = distinct([...inFolders, ...files].map(({ name }) => name.split("/")[0]));
  const name = names.length > 2 ? plural(snapshots.length, "file") : names.join(", ");
  return openSorted({ snapshots, policy, network, fleet: isFleet ? name : undefined }, false);
}

/** Opens one file as the earlier side of a comparison. */
export async function openEarlier(file: string, input: Input): Promise<Outcome> {
  const failures: string[] = [];
  const [earlier] = await readAll([input], failures);
  const against = earlier && addMachine(earlier.name, earlier.machine, { modified: earlier.modified }, [file]);
  return { failures, show: against ? { view: "compare", file, against } : undefined };
}

/** Joins open files, and any new ones, as one machine. */
export async function join(ids: string[], inputs: Input[] = []): Promise<Outcome> {
  const failures: string[] = [];
  const given = [...ids.map((name) => ({ name, machine: machineNamed(name) })), ...(await readAll(inputs, failures))];
  if (given.length < 2) return { failures };
  const joined = analyze(merge(given.map(({ machine }) => machine.snapshot)));
  return { failures, show: { view: "overview", file: addMachine(joinedName(given), joined) } };
}

export function openFilesAsFleet(): Outcome {
  const members = openFiles().flatMap((file) =>
    isOfFleet(file) ? [] : { name: file.id, machine: machineNamed(file.id) },
  );
  return { show: openFleet(plural(members.length, "file"), members) };
}

/** A node of the fleet, against a peer where it differs from one. */
export function openNode(host: string): Outcome {
  const [file, against] = currentFleet()
    .withPeer(host)
    .map((node) => addMachine(node.file, node.load(), { node: node.host }));
  const { outliers, groups } = currentFleet().report;
  const isOdd =
    outliers.some((outlier) => outlier.host === host) ||
    groups.some(({ hosts, standing }) => standing === "tie" && hosts.includes(host));
  return { show: { view: isOdd && against ? "compare" : "overview", file, against, peers: against !== undefined } };
}

/** The snapshot of a host at `time`, against the one before it. */
export function openMoment(host: string, time: string): Outcome {
  const dated = currentFleet().history.nodes.filter((node) => node.time);
  const own = byHost(dated).find((nodes) => nodes.some((node) => node.host === host)) ?? [];
  own.sort((a, b) => Date.parse(a.time as string) - Date.parse(b.time as string));
  const at = own.findIndex((node) => node.time === time);
  const [file, against] = [own[at], own[at - 1]].map(
    (node) => node && addMachine(node.file, node.load(), { node: "" }),
  );
  return { show: { view: against ? "compare" : "overview", file, against, by: "dates" } };
}

/** The fleet if there is one, else the file that was opened last. */
function fallBack(): Outcome {
  const file = openFiles().findLast((one) => !isOfFleet(one))?.id;
  return { show: fleet ? { view: fleet.firstView } : { view: "overview", file } };
}

export function closeFile(id: string): Outcome {
  closeFiles((file) => file.id === id);
  return fallBack();
}

export function closeFleet(): Outcome {
  fleet = undefined;
  closeFiles(isOfFleet);
  return fallBack();
}

export function closeListing(name: string): Outcome {
  setListings(currentFleet().cablings.filter((cabling) => cabling.name !== name));
  return fleet?.network ? {} : fallBack();
}

export function closePolicy(): Outcome {
  setPolicy(undefined);
  return {};
}
