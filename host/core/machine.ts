import { Connection, Listing, System } from "../../assembly/layout.js";
import { enforceLimit, LIMITS } from "../snapshot/limits.js";
import type { Snapshot } from "../snapshot/snapshot.js";
import { cpuList } from "./cpu-mask.js";
import type { Attribute, SlotFact, SystemFacts } from "./facts.js";
import { type Disagreement, Join, type Reading } from "./join.js";
import { assignLabels } from "./labels.js";
import { MachineNode } from "./node.js";
import { LIBRARY_BITS, packClaims, packConfig, packNodes } from "./pack-nodes.js";
import { packStatements, type StatementOrigin } from "./pack-statements.js";
import { Table } from "./table.js";
import {
  beginJob,
  type MachineTables,
  receiveMachine,
  receiveTable,
  sendMachine,
  sendTable,
  viewBytes,
} from "./wasm.js";

const LISTINGS = { some: Listing.Some, devices: Listing.Devices, functions: Listing.Functions };

function combineSystems(readings: Reading[]): SystemFacts {
  const entries = readings.flatMap(({ facts }) => Object.entries(facts.system ?? {}));
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined).reverse());
}

function packSystem(readings: Reading[], { numaNodes, guest }: SystemFacts): Table {
  const withCpus = numaNodes?.filter((node) => cpuList(node) !== "");
  // A library speaks for its own devices only, whatever it lists.
  const complete = readings.filter(({ facts }) => !facts.filtered && facts.parts.length > 0);
  const table = new Table(System.Columns, 1);
  table.set(System.Listing, 0, Math.max(Listing.Some, ...readings.map(({ facts }) => LISTINGS[facts.lists])));
  table.set(
    System.CompleteLibraries,
    0,
    complete.reduce((bits, { kind }) => bits | (LIBRARY_BITS.get(kind) ?? 0), 0),
  );
  // A source that lists only some devices may leave out NUMA nodes too.
  const listsNodes = readings.some(({ facts }) => facts.system?.numaNodes && facts.lists !== "some");
  table.set(System.CpuNodes, 0, withCpus && (listsNodes || withCpus.length > 1) ? withCpus.length : undefined);
  table.set(System.FirstCpuNode, 0, withCpus?.[0]?.id);
  table.set(System.Guest, 0, guest === undefined ? undefined : Number(guest));
  return table;
}

/** A loop of parents is past the limit too. */
function enforceNesting({ nodes }: Join): void {
  if (nodes.length <= LIMITS.nesting) return;
  let deepest = 0;
  for (let start = 0; start < nodes.length && deepest <= LIMITS.nesting; start++) {
    let depth = 0;
    for (let node = nodes[start].parent; node >= 0 && depth <= LIMITS.nesting; node = nodes[node].parent) depth++;
    if (depth > deepest) deepest = depth;
  }
  enforceLimit("nesting", deepest, "levels of PCI bridges");
}

/** One machine, analyzed. Its tables are the host's own copies, so any number can be alive at once. */
export class Machine {
  /** @internal */ readonly tables: MachineTables;
  /** @internal */ readonly nodes: MachineNode[];
  /** @internal */ readonly system: SystemFacts;
  /** @internal */ readonly claims: Table;
  /** @internal */ readonly slotFacts: SlotFact[];
  /** @internal */ readonly statements: StatementOrigin[];
  /** @internal */ readonly disagreements: Disagreement[];
  /** @internal */ readonly joinNotices: string[];
  /** @internal */ readonly readings: Reading[];
  private readonly labels: Map<MachineNode, string>[] = [];
  private inTreeOrder?: MachineNode[];

  /** @internal `readings` are in order of trust. */
  constructor(
    readonly snapshot: Snapshot,
    readings: Reading[],
  ) {
    const join = new Join();
    for (const reading of readings) {
      enforceLimit("functions", join.nodes.length + reading.facts.parts.length, "PCI functions");
      join.add(reading);
    }
    enforceNesting(join);
    this.readings = readings;
    this.system = combineSystems(readings);
    const system = packSystem(readings, this.system);
    const { pieces, text } = packConfig(join);
    const { claims, slotFacts } = packClaims(join, readings);
    const { statements, origins } = packStatements(join, readings);

    const wasm = beginJob();
    const machine = sendMachine({ nodes: packNodes(join), system, connections: new Table(Connection.Columns, 0) });
    const configText = wasm.createBytes(text.length);
    new TextEncoder().encodeInto(text, viewBytes(configText, text.length));
    const sentClaims = sendTable(claims);
    wasm.analyze(machine, sendTable(pieces), configText, sentClaims, sendTable(statements));
    this.tables = receiveMachine(machine);
    this.claims = receiveTable(sentClaims);

    this.nodes = join.nodes.map(({ part, origins }, index) => new MachineNode(this, index, part, origins));
    this.slotFacts = slotFacts;
    this.statements = origins;
    this.disagreements = join.disagreements;
    this.joinNotices = join.notices;
  }

  get host(): string | null {
    return this.snapshot.host ?? this.system.host ?? null;
  }

  /** Whether this is a virtual machine, whose tree is whatever its hypervisor chose to show. */
  get wiringHidden(): boolean {
    return this.tables.system.get(System.Guest, 0) === 1;
  }

  /** @internal Whether a device that is absent from the evidence is absent from the machine. */
  get listsEverything(): boolean {
    return this.tables.system.get(System.Listing, 0) !== Listing.Some;
  }

  /** @internal */
  get attributes(): Attribute[] {
    const all = this.readings.flatMap(({ facts }) => facts.attributes ?? []);
    return all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);
  }

  /** @internal Every node, parents first and children in order of address. */
  get treeOrder(): readonly MachineNode[] {
    this.inTreeOrder ??= this.nodes.map((node) => node.atRank);
    return this.inTreeOrder;
  }

  /** @internal Most endpoints are the processor's own, and are labelled only if one of them is asked about. */
  labelOf(node: MachineNode): string {
    if (!node.isEndpoint) return "";
    const isOther = node.kind === "other";
    this.labels[+isOther] ??= assignLabels(
      this.nodes.filter((peer) => (peer.kind === "other") === isOther && peer.isEndpoint),
    );
    return this.labels[+isOther].get(node) as string;
  }
}
