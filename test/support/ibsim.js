// A described fabric run in ibsim, for the real OpenSM and the real tools.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { scratch } from "./cli.js";
import { findProgram, program } from "./needs.js";

export const simulator = ["ibsim", "ibsim-run", "opensm", "ibnetdiscover", "iblinkinfo", "ibtracert"].map(program);

/** Gives `use` a function that runs a tool on the fabric and returns what it printed. */
export async function withIbsim(fabric, use, { hasManager = true } = {}) {
  const cwd = scratch();
  writeFileSync(join(cwd, "net"), fabric.ibsim());
  // A socket of its own lets two runs of the tests share a machine.
  const socket = basename(dirname(cwd)) + basename(cwd);
  const env = { PATH: process.env.PATH, IBSIM_SOCKNAME: socket, OSM_TMP_DIR: cwd, OSM_CACHE_DIR: cwd };
  const daemon = spawn(findProgram("ibsim"), ["-s", "-n", "net"], { cwd, env, stdio: "ignore" });
  const exit = once(daemon, "exit");
  const attempt = (name, ...args) =>
    spawnSync(findProgram("ibsim-run"), [findProgram(name), ...args], { cwd, env, encoding: "utf8", timeout: 60_000 });
  const run = (name, ...args) => {
    const { status, stdout, stderr } = attempt(name, ...args);
    if (status !== 0) throw new Error(`${name} ${args.join(" ")} ended with ${status}: ${stdout}${stderr}`);
    return stdout;
  };
  try {
    for (let tries = 0; attempt("ibnetdiscover").status !== 0; tries++) {
      if (tries > 100 || daemon.exitCode !== null) throw new Error("ibsim did not come up");
      await setTimeout(100);
    }
    if (hasManager) run("opensm", "--once", "--log_file", join(cwd, "opensm.log"));
    return await use(run);
  } finally {
    daemon.kill("SIGKILL");
    await exit;
  }
}
