// npm run executable -- [--node FILE] [--output FILE]
// Builds one file for Linux that holds Node, hopscope and koffi's addon. `--node` may be another processor's Node.
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { inject } from "postject";

const ROOT = join(import.meta.dirname, "..");
const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";
/** By the machine field of an ELF header. */
const ARCHITECTURES = { 62: "x64", 183: "arm64" };

function describeNode(path) {
  const bytes = readFileSync(path);
  const architecture = bytes.toString("latin1", 1, 4) === "ELF" && ARCHITECTURES[bytes.readUInt16LE(18)];
  if (!architecture) throw new Error(`${path} is not a Linux program for x64 or arm64`);
  if (!bytes.includes(FUSE))
    throw new Error(`${path} is not a whole Node in one file; give --node one from nodejs.org`);
  // The format of what is put inside changes between releases.
  if (!bytes.includes(`${process.version}\0`))
    throw new Error(`${path} is not Node ${process.version}, which is running`);
  return { architecture, libc: bytes.subarray(0, 4096).includes("ld-musl") ? "musl" : "linux" };
}

/** npm installs the addon for this machine only, so another's is fetched, and checked against the lock file. */
function findAddon({ architecture, libc }, folder) {
  const name = `@koromix/koffi-linux-${architecture}`;
  const file = `${libc}_${architecture}/koffi.node`;
  if (existsSync(join(ROOT, "node_modules", name, file))) return join(ROOT, "node_modules", name, file);
  const { version, integrity } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"))).packages[
    `node_modules/${name}`
  ];
  const [packed] = JSON.parse(execFileSync("npm", ["pack", "--json", `${name}@${version}`], { cwd: folder }));
  if (packed.integrity !== integrity) throw new Error(`${name} is not the one in package-lock.json`);
  execFileSync("tar", ["-xzf", packed.filename], { cwd: folder });
  return join(folder, "package", file);
}

async function buildBlob(target, folder) {
  const [main, output, config] = ["hopscope.cjs", "hopscope.blob", "sea.json"].map((name) => join(folder, name));
  await build({
    entryPoints: [join(ROOT, "host/cli/executable.ts")],
    outfile: main,
    bundle: true,
    platform: "node",
    target: "es2022",
    define: { "import.meta.dirname": "__dirname" },
  });
  const shipped = ["analyzer.html", "fleet-worker.cjs"].map((name) => [name, join(ROOT, "dist", name)]);
  const assets = { "koffi.node": findAddon(target, folder), ...Object.fromEntries(shipped) };
  // V8's code cache is good only on the processor that made it.
  const useCodeCache = target.architecture === process.arch && process.platform === "linux";
  const settings = { main: "hopscope.cjs", output, assets, useCodeCache, disableExperimentalSEAWarning: true };
  writeFileSync(config, JSON.stringify(settings));
  execFileSync(process.execPath, ["--experimental-sea-config", config], { cwd: folder, stdio: "pipe" });
  return readFileSync(output);
}

const folder = mkdtempSync(join(tmpdir(), "hopscope-"));
try {
  const options = { node: { type: "string", default: process.execPath }, output: { type: "string", short: "o" } };
  const { values } = parseArgs({ options });
  const target = describeNode(values.node);
  const program = join(folder, "hopscope");
  copyFileSync(values.node, program);
  chmodSync(program, 0o755);
  await inject(program, "NODE_SEA_BLOB", await buildBlob(target, folder), { sentinelFuse: FUSE });
  // Not in dist/, all of which goes into the package.
  const output = resolve(values.output ?? join(ROOT, `build/hopscope-linux-${target.architecture}`));
  mkdirSync(dirname(output), { recursive: true });
  copyFileSync(program, output);
  console.log(output);
} catch (error) {
  console.error(`cannot build the executable: ${error.message}`);
  process.exitCode = 2;
} finally {
  rmSync(folder, { recursive: true });
}
