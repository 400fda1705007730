// A real Slurm of a test's own, on loopback.
import { spawn, spawnSync } from "node:child_process";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { scratch } from "./cli.js";
import { findProgram, program } from "./needs.js";
import { freePorts } from "./ports.js";

const ownAddresses = await lookup(hostname(), { all: true, family: 4 }).catch(() => []);

/** Slurm listens on the address of the host's own name, and here it asks for no credentials. */
const onLoopback = {
  met: ownAddresses.length > 0 && ownAddresses.every(({ address }) => address.startsWith("127.")),
  reason: "this host's name is not a loopback address",
  optional: true,
};
const asRoot = { met: process.getuid?.() === 0, reason: "slurmd starts jobs only as root", optional: true };

export const slurmd = program("slurmd");
export const slurmCluster = [slurmd, program("slurmctld"), program("srun"), onLoopback, asRoot];

/** Writes slurm.conf and `files`. `run` runs one of Slurm's programs with them. */
export async function configureSlurm({ nodes, nodeSettings = "CPUs=1", settings = [], files = {} }) {
  const folder = scratch();
  const [controllerPort, ...ports] = await freePorts(nodes.length + 1);
  const lines = [
    "ClusterName=test",
    `SlurmctldHost=${hostname().split(".")[0]}(127.0.0.1)`,
    `SlurmctldPort=${controllerPort}`,
    `SlurmUser=${userInfo().username}`,
    `SlurmdUser=${userInfo().username}`,
    "AuthType=auth/none",
    "CredType=cred/none",
    "ProctrackType=proctrack/linuxproc",
    "TaskPlugin=task/none",
    "MpiDefault=none",
    "MailProg=/bin/true",
    "SelectType=select/cons_tres",
    "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny",
    "SlurmdParameters=config_overrides",
    "ReturnToService=2",
    `StateSaveLocation=${folder}`,
    `SlurmdSpoolDir=${folder}/%n`,
    `SlurmctldPidFile=${folder}/controller.pid`,
    `SlurmdPidFile=${folder}/%n.pid`,
    `SlurmctldLogFile=${folder}/log`,
    `SlurmdLogFile=${folder}/log`,
    ...settings,
    ...nodes.map(
      (node, at) => `NodeName=${node} NodeHostname=localhost NodeAddr=127.0.0.1 Port=${ports[at]} ${nodeSettings}`,
    ),
    `PartitionName=all Nodes=${nodes} Default=YES`,
  ];
  for (const node of nodes) mkdirSync(join(folder, node));
  for (const [name, text] of Object.entries({ "slurm.conf": `${lines.join("\n")}\n`, log: "", ...files }))
    writeFileSync(join(folder, name), text);
  const env = { ...process.env, SLURM_CONF: join(folder, "slurm.conf") };
  const run = (name, ...args) => spawnSync(findProgram(name), args, { env, encoding: "utf8", timeout: 90_000 });
  return { folder, env, run };
}

/** Starts the controller and a slurmd for each node, gives `use` the idle cluster, and stops them. */
export async function withSlurm(options, use) {
  const slurm = await configureSlurm(options);
  const start = (name, ...args) => spawn(findProgram(name), ["-D", ...args], { env: slurm.env, stdio: "ignore" });
  const daemons = [start("slurmctld"), ...options.nodes.map((node) => start("slurmd", "-N", node))];
  const exits = daemons.map((daemon) => once(daemon, "exit"));
  try {
    for (let tries = 0; slurm.run("sinfo", "-h", "-o", "%T").stdout.trim() !== "idle"; tries++) {
      const hasFailed = tries > 200 || daemons.some(({ exitCode }) => exitCode !== null);
      if (hasFailed) throw new Error(`Slurm did not come up:\n${readFileSync(join(slurm.folder, "log"), "utf8")}`);
      await setTimeout(200);
    }
    await use(slurm);
  } finally {
    for (const daemon of daemons) daemon.kill("SIGKILL");
    await Promise.all(exits);
  }
}
