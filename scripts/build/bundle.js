import { build } from "esbuild";

export const SCRIPT = { platform: "node", format: "cjs", define: { "import.meta.dirname": "__dirname" } };

/** Their folders. */
export const bundledPackages = new Set();

export async function bundle(entry, options) {
  const common = { entryPoints: [entry], bundle: true, write: false, target: "es2022", external: ["koffi"] };
  // xz-decompress asks for Node's web streams, and then prefers the global ones.
  const alias = { "stream/web": "data:text/javascript," };
  const { outputFiles, metafile } = await build({ ...common, alias, metafile: true, ...options });
  for (const [input, { bytesInOutput }] of Object.entries(Object.values(metafile.outputs)[0].inputs)) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
    if (folder && bytesInOutput > 0) bundledPackages.add(folder);
  }
  return outputFiles[0].text;
}
