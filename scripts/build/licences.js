// The bundles hold other people's packages, whose licences ask that their notices go along.
import { readdirSync, readFileSync } from "node:fs";
import { bundledPackages } from "./bundle.js";
import { write } from "./write.js";

function notice(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[sc]e|copying)/i.test(file));
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
  return [`${name} ${version} (${license})${author ? `, by ${author.name ?? author}` : ""}`, ...texts].join("\n\n");
}

/** Comes after the steps that bundle. */
export function buildLicences() {
  write("dist/THIRD-PARTY-LICENCES.txt", `${[...bundledPackages].sort().map(notice).join("\n\n----------\n\n")}\n`);
}
