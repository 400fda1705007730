// Host names: lists of them, and which snapshot speaks for each.
import { listOf } from "../../core/words.js";
import { InputError } from "../../snapshot/errors.js";
import { enforceLimit } from "../../snapshot/limits.js";
import type { NodeDigest } from "./digest.js";

let collator: Intl.Collator | undefined;

export function compareHosts(a: string, b: string): number {
  collator ??= new Intl.Collator("en", { numeric: true });
  return collator.compare(a, b);
}

/** An address keeps its dots; a name loses its domain. */
export function shortName(host: string): string {
  return /^[\d.]+$/.test(host) ? host : host.split(".")[0].toLowerCase();
}

function expandRange(range: string, pattern: string): string[] {
  const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(range) ?? [];
  if (first === undefined || Number(last) < Number(first))
    throw new InputError(`"${range}" in "${pattern}" is not a range such as 001-512`);
  enforceLimit("hosts", Number(last) - Number(first), "hosts");
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, step) =>
    `${Number(first) + step}`.padStart(first.length, "0"),
  );
}

/** Slurm's notation: `node[001-512],rack[1-2]-n[1,3]`. */
export function expandHosts(list: string): string[] {
  const patterns = list.replace(/\[[^\]]*\]/g, (ranges) => ranges.replace(/\s/g, "")).split(/[\s,]+(?![^[]*\])/);
  const hosts: string[] = [];
  for (const pattern of patterns.filter(Boolean)) {
    let names = [""];
    for (const [at, piece] of pattern.split(/\[([^[\]]*)\]/).entries()) {
      if (/[[\]]/.test(piece)) throw new InputError(`the brackets in "${pattern}" do not match`);
      const endings = at % 2 ? piece.split(",").flatMap((range) => expandRange(range, pattern)) : [piece];
      enforceLimit("hosts", hosts.length + names.length * endings.length, "hosts");
      names = names.flatMap((name) => endings.map((ending) => name + ending));
    }
    for (const name of names) hosts.push(name);
  }
  if (hosts.length === 0) throw new InputError("the list of hosts is empty");
  return hosts;
}

/** Of several snapshots of one host, the newest. The result is in order of host. */
export function newestOfEach<Node extends NodeDigest>(nodes: Node[], notices: string[]): Node[] {
  const byHost = new Map<string, Node>();
  const repeated = new Set<string>();
  for (const node of nodes) {
    const other = byHost.get(node.host);
    if (other) repeated.add(node.host);
    const isNewer =
      other && (Date.parse(node.time ?? "") - Date.parse(other.time ?? "") || compareHosts(node.file, other.file)) > 0;
    if (!other || isNewer) byHost.set(node.host, node);
  }
  if (repeated.size > 0)
    notices.push(`only the newest of several snapshots is used for ${listOf([...repeated].sort(compareHosts))}`);
  return [...byHost.values()].sort((a, b) => compareHosts(a.host, b.host));
}
