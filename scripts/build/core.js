import { write } from "./write.js";

const DECODE = `const bytes: Uint8Array<ArrayBuffer> = new Uint8Array(text.length);
for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
export default bytes;
`;

export async function buildCore() {
  const asc = await import("assemblyscript/asc");
  let wasm;
  const writeFile = (_name, contents) => {
    wasm = Buffer.from(contents);
  };
  const { error } = await asc.main(["--config", "asconfig.json"], { stderr: process.stderr, writeFile });
  if (error) throw error;
  write("dist/core.wasm", wasm);
  write("host/core/generated/wasm.ts", `const text = atob("${wasm.toString("base64")}");\n${DECODE}`);
}
