// Builds dist/analyzer.html: one file that holds the page, its worker and the examples, and may fetch nothing.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { bundle } from "./bundle.js";
import { write } from "./write.js";

const within = (folder) =>
  readdirSync(`examples/${folder}`)
    .sort()
    .map((name) => `${folder}/${name}`);

/** Each is opened as a report of these files would be. */
const EXAMPLES = [
  { title: "A healthy 8-GPU server", snapshots: ["gpu-server.json"] },
  { title: "The same server with faults", snapshots: ["gpu-server-faulty.json"] },
  { title: "What changed on the faulty server", snapshots: ["gpu-server.json", "gpu-server-faulty.json"] },
  { title: "An Ascend NPU server", snapshots: ["npu-server.json"] },
  { title: "A fleet with its network", fleet: "example fleet", snapshots: within("fleet"), network: ["fabric.txt"] },
  { title: "An Ascend SuperPoD", fleet: "example SuperPoD", snapshots: within("superpod") },
];

const minified = (entry, options) => bundle(entry, { minify: true, legalComments: "eof", ...options });

/** esbuild escapes `</script`, but after either of these a browser reads on past the closing tag. */
function script(attributes, text) {
  if (/<!--[\s\S]*<script[\s/>]|<\/script/i.test(text)) throw new Error("this script cannot be put inside a page");
  return `<script${attributes}>${text}</script>`;
}

const pack = (data) => gzipSync(data, { level: 9 }).toString("base64");
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

export async function buildAnalyzer() {
  const styleModule = await minified("host/render/picture/style.ts", { format: "esm" });
  const { pageStyle } = await import(`data:text/javascript,${encodeURIComponent(styleModule)}`);
  const style = pageStyle() + (await minified("host/web/page.css"));
  const main = await minified("host/web/main.tsx", { format: "esm" });
  const names = EXAMPLES.flatMap(({ snapshots, network = [] }) => [...snapshots, ...network]);
  const packed = names.map((name) => [name, pack(readFileSync(`examples/${name}`))]);
  const examples = { examples: EXAMPLES, packed: Object.fromEntries(packed) };
  const parts = {
    "{{policy}}": [
      "default-src 'none'",
      `script-src ${hash(main)} 'wasm-unsafe-eval'`,
      `style-src ${hash(style)}`,
      "worker-src blob:",
      "img-src data:",
      "base-uri 'none'",
      "form-action 'none'",
    ].join("; "),
    "<!--style-->": `<style>${style}</style>`,
    "<!--scripts-->": [
      script(' id="examples" type="application/json"', JSON.stringify(examples)),
      script(' id="worker" type="text/plain"', pack(await minified("host/web/worker/index.ts"))),
      script(' type="module"', main),
    ].join("\n"),
  };
  const page = readFileSync("host/web/page.html", "utf8").replace(
    /\{\{policy\}\}|<!--\w+-->/g,
    (place) => parts[place],
  );
  write("dist/analyzer.html", page);
}
