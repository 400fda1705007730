import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { open } from "../../host/analysis/open/index.js";
import { sourceModules } from "../../host/sources/index.js";
import { ROOT } from "./needs.js";

export const FIXTURES = join(ROOT, "test/fixtures");
export const BASE = join(FIXTURES, "server/base");

export const sample = (name) => readFileSync(join(FIXTURES, "formats", name), "utf8");
export const baseText = (name) => readFileSync(join(BASE, name), "utf8");
export const openFile = (path) => open(readFileSync(path), path);

/** What the reader of a snapshot's first source reports, without its unknown fields. */
export function factsOfSnapshot(snapshot) {
  const [source] = snapshot.sources;
  const facts = sourceModules()
    .find(({ kind }) => kind === source.kind)
    .read(source, snapshot);
  return JSON.parse(JSON.stringify(facts));
}

export const factsOf = (input) => factsOfSnapshot(open(input));
export const partOf = (facts, id) => facts.parts.find((part) => part.id === id);
export const pick = (object, ...keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));

export function assertRefused(input, cause) {
  assert.throws(
    () => open(input, "file.txt"),
    (error) => {
      assert.is(error.name, "InputError", error.stack);
      assert.match(error.message, /^file\.txt: /);
      assert.match(error.message, cause, error.message);
      return true;
    },
    `expected a refusal matching ${cause}`,
  );
}

/** Every known value of a truth file must be in the matrix. `lacks` names what the format cannot tell. */
export function assertTruth(matrix, truth, label, lacks = []) {
  const rows = truth.devices.map(({ address }) => matrix.devices.findIndex((device) => device.address === address));
  for (const [a, expected] of truth.devices.entries()) {
    assert.ok(rows[a] >= 0, `${label}: ${expected.address} is not listed`);
    for (const field of ["slot", "numa"]) {
      const found = matrix.devices[rows[a]][field];
      if (expected[field] == null || (lacks.includes(field) && found === null)) continue;
      assert.is(found, expected[field], `${label}: ${field} of ${expected.address}`);
    }
    for (const [b, other] of truth.devices.entries()) {
      for (const field of ["switches", "pcie"]) {
        const [wanted, found] = [truth[field][a][b], matrix[field][rows[a]]?.[rows[b]]];
        const needsNuma = wanted === "NODE" || wanted === "SYS";
        if (wanted === null || (needsNuma && lacks.includes("numa") && found === null)) continue;
        assert.is(found, wanted, `${label}: ${field} from ${expected.address} to ${other.address}`);
      }
    }
  }
}

const eachLine = (change) => (text) => text.split("\n").map(change).join("\n");

function expandTabs(line) {
  let expanded = "";
  for (const character of line) expanded += character === "\t" ? " ".repeat(8 - (expanded.length % 8)) : character;
  return expanded;
}

/** The ways in which a tool's output reaches us. */
export const PASTES = {
  crlf: (text) => text.replaceAll("\n", "\r\n"),
  "byte order mark": (text) => `\ufeff${text}`,
  "UTF-16 from a PowerShell redirect": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "tabs as spaces": eachLine(expandTabs),
  "no-break spaces": (text) => text.replaceAll("  ", "\u00a0 "),
  "colour codes": eachLine((line) => `\x1b[1;32m${line}\x1b[0m`),
  "colour codes without the escape": (text) => text.replaceAll("\x1b", ""),
  prompts: (text) => `me@node01:~$ cat saved\n${text}me@node01:~$ `,
  "Markdown fence": (text) => `Here is mine:\n\n\`\`\`text\n${text}\`\`\`\n`,
  "mail quote": eachLine((line) => `> ${line}`),
  "quote marks": (text) => `"${text}"`,
  indented: eachLine((line) => `    ${expandTabs(line)}`),
  "trailing spaces": eachLine((line) => `${line}  `),
};
