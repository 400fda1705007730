import { build } from "esbuild";

export const SCRIPT = { platform: "node", format: "cjs", define: { "import.meta.dirname": "__dirname" } };

export async function bundle(entry, options) {
  const common = { entryPoints: [entry], bundle: true, write: false, target: "es2022", external: ["koffi"] };
  return (await build({ ...common, ...options })).outputFiles[0].text;
}
