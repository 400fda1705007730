import { Statement, StatementType } from "../../assembly/layout.js";
import type { FabricLink, PairFact } from "../model/facts.js";
import { parseLinkWord } from "../model/link-words.js";
import type { JoinedParts, Reading } from "../model/reading.js";
import { CLASS_BITS, FABRIC_BITS } from "./codes.js";
import { Table } from "./table.js";

type Row = (number | undefined)[];

const LINK_TYPES = { device: StatementType.DirectLink, switch: StatementType.SwitchLink, cpu: StatementType.CpuLink };

/** Type, value and count. */
function packPair({ dialect, word, aclMask, classes: own }: PairFact, reading: Reading): Row {
  if (aclMask !== undefined) {
    const mask = /^\d+$/.test(aclMask) ? BigInt(aclMask) : 0n;
    return [StatementType.AclMask, Number(BigInt.asIntN(32, mask)), Number(BigInt.asIntN(32, mask >> 32n))];
  }
  const nvidiaType = reading.rank === "library" ? StatementType.NvidiaAncestor : StatementType.NvidiaWord;
  const type = dialect === "ascend" ? StatementType.AscendWord : nvidiaType;
  const { fabric, classes, count } = parseLinkWord(word ?? "") ?? {};
  if (fabric) return [type, FABRIC_BITS[fabric], count];
  return classes
    ? [type, 0, (own ?? classes).reduce((bits, name) => bits | CLASS_BITS[name], 0)]
    : [type, undefined, undefined];
}

export interface StatementOrigin {
  reading: Reading;
  fact: FabricLink | PairFact;
}

export function packStatements(
  join: JoinedParts,
  readings: Reading[],
): { statements: Table; origins: StatementOrigin[] } {
  const rows: Row[] = [];
  const origins: StatementOrigin[] = [];
  for (const [source, reading] of readings.entries()) {
    const find = (id: string | undefined): number | undefined =>
      id === undefined ? undefined : (join.ids.get(reading)?.get(id) ?? join.byAddress.get(id));
    for (const fact of reading.facts.links ?? []) {
      const [from, to] = [find(fact.from), find(fact.to)];
      if (from === undefined || (fact.far === "device" && (to === undefined || to === from))) continue;
      const megabytes = fact.megabytes && Math.round(fact.megabytes);
      rows.push([from, to, LINK_TYPES[fact.far], FABRIC_BITS[fact.kind], fact.count, megabytes, undefined, source]);
      origins.push({ reading, fact });
    }
    for (const fact of reading.facts.pairs ?? []) {
      const [from, to] = [find(fact.from), find(fact.to)];
      if (from === undefined || to === undefined || to === from) continue;
      // nvidia-smi goes on printing the links of a GPU that it has lost.
      if (reading.rank === "imported" && (join.nodes[from].part.lost || join.nodes[to].part.lost)) continue;
      const peerAccess = fact.peerAccess === undefined ? undefined : Number(fact.peerAccess);
      rows.push([from, to, ...packPair(fact, reading), undefined, peerAccess, source]);
      origins.push({ reading, fact });
    }
  }
  return { statements: Table.fromRows(Statement.Columns, rows), origins };
}
