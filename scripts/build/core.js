import { write } from "./write.js";

export async function buildCore() {
  const asc = await import("assemblyscript/asc");
  let wasm;
  const writeFile = (_name, contents) => {
    wasm = Buffer.from(contents);
  };
  const { error } = await asc.main(["--config", "asconfig.json"], { stderr: process.stderr, writeFile });
  if (error) throw error;
  write("dist/core.wasm", wasm);
  write("host/core/generated/wasm.ts", `export const WASM_BASE64: string = "${wasm.toString("base64")}";\n`);
}
