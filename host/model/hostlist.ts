// Lists of hosts in Slurm's notation.

import { InputError } from "../snapshot/errors.js";
import { enforceLimit } from "../snapshot/limits.js";
import { compareHosts } from "./hosts.js";
import { runsOf } from "./ranges.js";

function expandRange(range: string, pattern: string): string[] {
  const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(range) ?? [];
  if (first === undefined || Number(last) < Number(first))
    throw new InputError(`"${range}" in "${pattern}" is not a range such as 001-512`);
  enforceLimit("hosts", Number(last) - Number(first), "hosts");
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, step) =>
    `${Number(first) + step}`.padStart(first.length, "0"),
  );
}

/** `node[001-512],rack[1-2]-n[1,3]`. */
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

/** `n[01-03,07],login`. */
export function hostlist(names: string[]): string {
  const groups = new Map<string, { prefix: string; digits: number; numbers: number[] }>();
  for (const name of [...new Set(names)].sort(compareHosts)) {
    const [, prefix, number] = /^(.*?)(\d{0,9})$/s.exec(name) as RegExpExecArray;
    const key = `${prefix} ${number.length}`;
    if (!groups.has(key)) groups.set(key, { prefix, digits: number.length, numbers: [] });
    if (number) groups.get(key)?.numbers.push(Number(number));
  }
  const lists = [...groups.values()].map(({ prefix, digits, numbers }) => {
    const spell = (run: number[]): string =>
      [...new Set(run)].map((number) => String(number).padStart(digits, "0")).join("-");
    const ranges = runsOf(numbers).map(spell).join(",");
    return numbers.length > 1 ? `${prefix}[${ranges}]` : prefix + ranges;
  });
  return lists.join(",");
}
