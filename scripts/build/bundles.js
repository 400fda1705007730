import { build } from "esbuild";
import { write } from "./write.js";

const script = { platform: "node", format: "cjs", define: { "import.meta.dirname": "__dirname" } };

const BUNDLES = {
  "dist/index.js": { entry: "host/api/index.ts", platform: "browser", format: "esm" },
  "dist/node.js": { entry: "host/api/node.ts", platform: "node", format: "esm" },
  "dist/collect-child.cjs": { entry: "host/collect/child.ts", ...script },
  "dist/fleet-worker.cjs": { entry: "host/cli/fleet/worker.ts", ...script },
  "dist/hopscope.cjs": { entry: "host/cli/main.ts", banner: { js: "#!/usr/bin/env node" }, ...script },
};

export async function buildBundles() {
  for (const [outfile, { entry, ...options }] of Object.entries(BUNDLES)) {
    const common = { entryPoints: [entry], outfile, bundle: true, write: false, target: "es2022", external: ["koffi"] };
    const { outputFiles } = await build({ ...common, ...options });
    write(outfile, outputFiles[0].contents, 0o755);
  }
}
