// Node names as Slurm's files take them.
import { InputError } from "../../snapshot/errors.js";
import { runsOf } from "./exported.js";

/** Slurm knows a node by `hostname -s`. Anything but a plain name could add settings to the file. */
export function nodeName(host: string | null): string {
  if (host === null)
    throw new InputError("a snapshot has no host name, and Slurm needs one; give it one with `import --host`");
  const name = /^[\d.]+$/.test(host) ? host : host.split(".")[0];
  if (!/^\w[\w.-]*$/.test(name)) throw new InputError(`the host name "${host}" cannot be a Slurm node's name`);
  return name;
}

/** `n[01-03,07],login`. */
export function hostlist(names: string[]): string {
  const groups = new Map<string, { prefix: string; digits: number; numbers: number[] }>();
  for (const name of [...new Set(names)].sort((a, b) => a.localeCompare(b, "en", { numeric: true }))) {
    const [, prefix, number] = /^(.*?)(\d{0,9})$/.exec(name) as RegExpExecArray;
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

export function refuseRepeats(names: string[]): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) throw new InputError(`there are two snapshots of the node "${name}"; keep one`);
    seen.add(name);
  }
}
