// npm run bench [-- PART…]: each figure beside its reference, measured in one run. Exits 1 if a target is missed.
import { availableParallelism, cpus } from "node:os";

const PARTS = ["processes", "in-process", "collect", "matrix", "streams", "scaling", "fleet", "network", "analyzer"];
const wanted = process.argv.slice(2);
const unknown = wanted.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`there is no part "${unknown}"; there are ${PARTS.join(", ")}`);

const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 5 });

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}\n`);
console.log("| what | ours | reference | ratio | target |\n| --- | --- | --- | --- | --- |");
for (const part of wanted.length > 0 ? wanted : PARTS) {
  const { measure, needs = [] } = await import(`./${part}.js`);
  const unmet = needs.find(({ met }) => !met);
  if (unmet) console.log(`| ${part}: skipped, since ${unmet.reason} | | | | |`);
  for (const { name, ours, reference, referenceName, unit, target } of unmet ? [] : await measure()) {
    const ratio = ours / reference;
    const isMissed = target !== null && !(ratio <= target);
    if (isMissed) process.exitCode = 1;
    const verdict = target === null ? "" : `${figure(target)}${isMissed ? ", **missed**" : ""}`;
    console.log(
      `| ${name} | ${figure(ours)} ${unit} | ${referenceName}: ${figure(reference)} ${unit} | ${figure(ratio)} | ${verdict} |`,
    );
  }
}
