// A real Kubernetes API server of a test's own, on loopback.
import { spawn, spawnSync } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { scratch } from "./cli.js";
import { findProgram, program } from "./needs.js";
import { freePorts } from "./ports.js";

export const kubernetes = ["etcd", "kube-apiserver", "kubectl"].map(program);

/** Gives `use` a function that runs kubectl against it. */
export async function withKubernetes(use) {
  const folder = scratch();
  const [client, peer, api] = await freePorts(3);
  const [key, tokens, log] = ["key", "tokens", "log"].map((name) => join(folder, name));
  const token = randomUUID();
  writeFileSync(
    key,
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }),
  );
  writeFileSync(tokens, `${token},admin,1,system:masters\n`);
  const output = openSync(log, "a");
  const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);
  const start = (name, values) => spawn(findProgram(name), flags(values), { stdio: ["ignore", output, output] });
  const store = `http://127.0.0.1:${client}`;
  const daemons = [
    start("etcd", {
      "data-dir": join(folder, "etcd"),
      "listen-client-urls": store,
      "advertise-client-urls": store,
      "listen-peer-urls": `http://127.0.0.1:${peer}`,
      "unsafe-no-fsync": true,
    }),
    start("kube-apiserver", {
      "etcd-servers": store,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": api,
      "cert-dir": folder,
      "token-auth-file": tokens,
      "service-account-key-file": key,
      "service-account-signing-key-file": key,
      "service-account-issuer": "https://127.0.0.1",
      "service-cluster-ip-range": "10.0.0.0/24",
      "allow-privileged": true,
    }),
  ];
  const exits = daemons.map((daemon) => once(daemon, "exit"));
  const access = flags({
    server: `https://127.0.0.1:${api}`,
    token,
    "certificate-authority": join(folder, "apiserver.crt"),
  });
  const kubectl = (args, input) =>
    spawnSync(findProgram("kubectl"), [...access, ...args], {
      input,
      env: { HOME: folder },
      encoding: "utf8",
      timeout: 60_000,
    });
  try {
    for (let tries = 0; kubectl(["get", "namespace", "default"]).status !== 0; tries++) {
      if (tries > 150 || daemons.some(({ exitCode }) => exitCode !== null))
        throw new Error(`Kubernetes did not come up:\n${readFileSync(log, "utf8").slice(-2000)}`);
      await setTimeout(400);
    }
    await use(kubectl);
  } finally {
    for (const daemon of daemons) daemon.kill("SIGKILL");
    await Promise.all(exits);
  }
}
