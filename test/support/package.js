import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./cli.js";
import { ROOT } from "./needs.js";

export const npm = (cwd, ...args) =>
  execFileSync("npm", args, { cwd, encoding: "utf8", stdio: "pipe", timeout: 120_000 });

/** What `npm pack` makes of the built tree. It packs a copy, since it would rebuild dist/ under the other suites. */
export function packed() {
  const folder = scratch();
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  for (const name of [...manifest.files.map((pattern) => pattern.split("/")[0]), "LICENSE"]) {
    if (existsSync(join(ROOT, name))) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
  return join(folder, JSON.parse(npm(folder, "pack", "--json"))[0].filename);
}
