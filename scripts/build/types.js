import { execSync } from "node:child_process";

export function buildTypes() {
  execSync("npx tsc --emitDeclarationOnly --noCheck", { stdio: "inherit" });
}
