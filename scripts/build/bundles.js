import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { write } from "./write.js";

/** In Node, esbuild decodes an embedded file natively. */
const embedCore = {
  name: "core",
  setup: (bundler) => bundler.onResolve({ filter: /generated\/wasm\.js$/ }, () => ({ path: resolve("dist/core.wasm") })),
};
const forNode = { platform: "node", plugins: [embedCore], loader: { ".wasm": "binary" } };
const script = { ...forNode, format: "cjs", define: { "import.meta.dirname": "__dirname" } };
/** Names stay, so that a stack trace can be read. */
const compact = { minifyWhitespace: true, minifySyntax: true, legalComments: "eof" };

const BUNDLES = {
  "dist/index.js": { entry: "host/api/index.ts", platform: "browser", format: "esm" },
  "dist/node.js": { entry: "host/api/node.ts", ...forNode, format: "esm" },
  "dist/collect-child.cjs": { entry: "host/collect/child.ts", ...script },
  "dist/fleet-worker.cjs": { entry: "host/cli/fleet/worker.ts", ...script },
  "dist/hopscope.cjs": { entry: "host/cli/launch.ts", banner: { js: "#!/usr/bin/env node" }, ...script },
};

async function bundle(outfile, { entry, ...options }) {
  const common = { entryPoints: [entry], outfile, bundle: true, write: false, target: "es2022", external: ["koffi"] };
  return (await build({ ...common, ...options })).outputFiles.at(-1).text;
}

/** One function, for launch.ts to call. V8 checks only a cache's length against it, so the two are replaced together. */
async function buildProgram() {
  const code = await bundle("dist/program.js", { entry: "host/cli/main.ts", ...script, ...compact });
  // esbuild leaves other characters in comments and regular expressions.
  const ascii = code.replace(/[^\0-\x7f]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const draft = `dist/program.${process.pid}.js`;
  write(draft, `(function (require, __dirname) {${ascii}\n})`);
  execFileSync(process.execPath, ["scripts/build/code-cache.js", draft], { stdio: "pipe" });
  renameSync(draft, "dist/program.js");
}

export async function buildBundles() {
  await buildProgram();
  for (const [outfile, options] of Object.entries(BUNDLES)) write(outfile, await bundle(outfile, options), 0o755);
}
