// The formats for monitors, and the files in examples/, each run by the program that it is for.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parse } from "yaml";
import { check, exportAs, formatVerdicts, open, serializeSnapshot } from "../../host/api/index.js";
import { hopscope, PROGRAM, scratch } from "../support/cli.js";
import { kubernetes, withKubernetes } from "../support/kubernetes.js";
import { nodeWith, strike } from "../support/machines/faults.js";
import { gpuServer } from "../support/machines/servers.js";
import { writeSysfs } from "../support/machines/sysfs.js";
import { findProgram, program, ROOT, testNeeding } from "../support/needs.js";
import { compiler, snapshotOf } from "../support/play.js";
import { a3Server, rackTray } from "../support/played-machines.js";
import { slurmCluster, withSlurm } from "../support/slurm.js";

const example = (name) => join(ROOT, "examples", name);
const read = (path) => readFileSync(path, "utf8");
const run = (name, args, options) =>
  spawnSync(findProgram(name), args, { encoding: "utf8", timeout: 90_000, ...options });
const succeeds = ({ status, stdout, stderr }) => assert.is(status, 0, stdout + stderr);
const checked = (snapshot, ...args) =>
  hopscope(["check", "-", "--format", ...args], { input: serializeSnapshot(snapshot) });

function installedPath() {
  const bin = scratch();
  symlinkSync(PROGRAM, join(bin, "hopscope"));
  return [bin, dirname(process.execPath), process.env.PATH].join(":");
}

function sysfsWith(...changes) {
  const machine = gpuServer({ internals: 0 });
  for (const change of changes) change(machine);
  return writeSysfs(machine, scratch());
}

test("a reason is one short line: the worst fault and its slot, or ok, or unknown", () => {
  const told = ({ status, stdout }) => [status, stdout];
  const faulty = nodeWith(1, [strike("acs", 0), strike("narrow", 2)]);
  assert.equal(told(checked(faulty, "reason")), [1, "error link-width: GPU2 slot 3: x8, expected x16\n"]);
  assert.match(checked(faulty, "reason", "--fail-on", "warning").stdout, /^error link-width.* \(\+1 more\)\n$/);
  assert.match(checked(nodeWith(1, strike("acs", 0)), "reason").stdout, /^ok, 1 warning, \d+ rules not checked\n$/);
  const { status, stdout } = hopscope(["check", `${"long-".repeat(30)}'\n.json`, "--format", "reason"]);
  assert.equal([status, /^unknown: [^\n']{71}\n$/.test(stdout)], [2, true], stdout);
});

test("the library's reason is not ok for a machine of which nothing could be checked", () => {
  const report = check(open("available: 1 nodes (0)\nnode 0 cpus: 0 1\n"));
  assert.is(report.nothingChecked, true);
  assert.match(formatVerdicts([report], "reason"), /^unknown: nothing could be checked/);
});

test("Prometheus text has the time, links, ports and counters, and a failed run leaves nothing green", () => {
  const file = join(scratch(), "hopscope.prom");
  const snapshot = nodeWith(1, [strike("narrow", 2), strike("portDown", 1), strike("fatalErrors", 5)], {
    time: "2026-01-01T00:00:00Z",
  });
  checked(snapshot, "prometheus", "-o", file);
  const values = (series) =>
    [...read(file).matchAll(new RegExp(`^hopscope_${series}.* (\\S+)$`, "gm"))].map(([, value]) => Number(value));
  assert.equal(values("snapshot_timestamp_seconds"), [1767225600]);
  assert.equal(values('pcie_lanes.*device="GPU'), [16, 16, 8, 16, 16, 16, 16, 16]);
  assert.equal(values('pcie_generation.*device="GPU2'), [5]);
  assert.equal(values("rdma_port_up"), [1, 0, 1, 1, 1, 1, 1, 1]);
  assert.equal(values("rdma_port_bytes_per_second"), Array(7).fill(50e9));
  assert.equal(values('pcie_errors_total.*device="GPU5".*kind="fatal"'), [1]);
  hopscope(["check", example("gpu-server-faulty.json"), "--format", "prometheus", "-o", file]);
  assert.equal(values("fabric_links_up"), [18, 18, 18, 18, 18, 18, 18, 16]);
  for (const input of [
    "{",
    "-[0000:00]-+-00.0  NVIDIA Corporation GH100\n           \\-01.0  NVIDIA Corporation GH100\n",
  ]) {
    checked(snapshot, "prometheus", "-o", file);
    assert.is(hopscope(["check", "-", "--format", "prometheus", "-o", file], { input }).status, 2);
    assert.equal(read(file).match(/^\w.*/gm), ["hopscope_ran 0"]);
  }
});

testNeeding([program("promtool")], "promtool takes the metrics, and each alert fires on its fault alone", () => {
  const metricsOf = (name) => hopscope(["check", example(name), "--format", "prometheus"]).stdout;
  const [healthy, faulty] = ["gpu-server.json", "gpu-server-faulty.json"].map(metricsOf);
  succeeds(run("promtool", ["check", "metrics"], { input: faulty }));
  const samplesOf = (text) =>
    new Map([...text.matchAll(/^(hopscope.*) (\S+)$/gm)].map(([, series, value]) => [series, value]));
  /** A sample each minute: `before` for 20 minutes, then `after`. The snapshot's time goes on unless it `hangs`. */
  const scene = (after, firing, { hangs = false } = {}) => {
    const [first, second] = [healthy, after].map(samplesOf);
    const valuesOf = (series) =>
      series.includes("timestamp") && second.has(series)
        ? `0+${hangs ? 0 : 60}x60`
        : [first, second]
            .map((samples, at) =>
              samples.has(series) ? `${samples.get(series)}+0x${at ? 40 : 19}` : at ? "stale" : "_x20",
            )
            .join(" ");
    const all = [...new Set([...first.keys(), ...second.keys()])].filter((series) => !/pcie|passed/.test(series));
    return {
      interval: "1m",
      input_series: all.map((series) => ({ series, values: valuesOf(series) })),
      promql_expr_test: [
        {
          expr: 'group by (alertname) (ALERTS{alertstate="firing"})',
          eval_time: "45m",
          exp_samples: firing.map((name) => ({ labels: `{alertname="Hopscope${name}"}`, value: 1 })),
        },
      ],
    };
  };
  const tests = [
    scene(healthy, []),
    scene(healthy, ["Stale"], { hangs: true }),
    scene(metricsOf("no-such-file.json"), ["CannotRun"]),
    scene(healthy.replace(/(fabric_links_up\{.*) 18/, "$1 16"), ["FabricLinkLost"]),
    scene(healthy.replace(/(rdma_port_errors_total\{.*"damaged"\}) \d+/, "$1 5000"), ["LinkErrors"]),
    scene(healthy + faulty.match(/^hopscope_finding\{.*\n/gm).join(""), ["Fault"]),
  ];
  const file = join(scratch(), "test.yaml");
  writeFileSync(file, JSON.stringify({ rule_files: [example("prometheus/alerts.yaml")], tests }));
  succeeds(run("promtool", ["test", "rules", file]));
});

testNeeding(
  slurmCluster,
  "Slurm drains on a fault and when the check cannot run, and resumes only what hopscope drained",
  async () => {
    const script = join(scratch(), "hopscope-check");
    cpSync(example("slurm/hopscope-check"), script);
    const [healthy, faulty, path] = [sysfsWith(), sysfsWith(strike("narrow", 2)), installedPath()];
    const eventually = async (slurm, pattern) => {
      const state = () => slurm.run("sinfo", "-h", "-N", "-o", "%T %E").stdout.trim();
      for (let tries = 0; tries < 200 && !pattern.test(state()); tries++) await setTimeout(200);
      assert.match(state(), pattern);
    };
    const become = (slurm, root) =>
      writeFileSync(
        `${script}.conf`,
        `export PATH=${path} SLURM_CONF=${slurm.env.SLURM_CONF}\nCOLLECT_OPTIONS="--root ${root}"\n`,
      );
    const onFaulty = /^drained hopscope: error link-width: GPU2 slot 3: x8, expected x16$/;

    await withSlurm(
      { nodes: ["node01"], settings: [`HealthCheckProgram=${script}`, "HealthCheckInterval=2"] },
      async (slurm) => {
        become(slurm, faulty);
        await eventually(slurm, onFaulty);
        become(slurm, "/no/such/folder");
        await eventually(slurm, /^drained hopscope: unknown: /);
        become(slurm, healthy);
        await eventually(slurm, /^idle none$/);
        slurm.run("scontrol", "update", "NodeName=node01", "State=DRAIN", "Reason=new fans");
        for (const root of [faulty, healthy]) {
          become(slurm, root);
          assert.is(spawnSync(script, { env: { SLURMD_NODENAME: "node01" } }).status, Number(root === faulty));
          await eventually(slurm, /^drained new fans$/);
        }
      },
    );
    rmSync(`${script}.conf`);

    await withSlurm({ nodes: ["node01"], settings: [`Prolog=${script}`] }, async (slurm) => {
      become(slurm, healthy);
      assert.is(slurm.run("srun", "echo", "ran").stdout, "ran\n");
      become(slurm, faulty);
      assert.is(slurm.run("srun", "echo", "ran").stdout, "");
      await eventually(slurm, /^drain(ed|ing) hopscope: error link-width/);
    });
  },
);

/** One round of the DaemonSet's loop, on a saved /sys. */
function runPod(root) {
  const pod = scratch();
  const [{ args }] = parse(read(example("kubernetes/daemonset.yaml"))).spec.template.spec.containers;
  for (const folder of ["state", "features.d", "shared/fleet"]) mkdirSync(join(pod, folder), { recursive: true });
  const once = args[0]
    .replace(/ \/(state|features\.d|shared)\//g, ` ${pod}/$1/`)
    .replace("hopscope collect", `$& --root ${root}`)
    .replace(/sleep .*/, "exit 0");
  succeeds(run("sh", ["-c", once], { env: { PATH: installedPath(), NODE_NAME: "worker-7" } }));
  return pod;
}

test("the DaemonSet's loop feeds the fleet's folder and node-problem-detector's plugin", () => {
  const { data } = parse(read(example("kubernetes/node-problem-detector.yaml")));
  const { conditions, rules } = JSON.parse(data["monitor.json"]);
  assert.is(rules[0].condition, conditions[0].type);
  const plugin = (pod) => {
    const { status, stdout } = run("sh", ["-c", data["plugin.sh"], "plugin", join(pod, "state/reason")]);
    return [status, stdout.split(/[ ,:]/)[0]];
  };
  const pods = [sysfsWith(), sysfsWith(strike("narrow", 2)), "/no/such/folder"].map(runPod);
  assert.equal(pods.map(plugin), [
    [0, "ok"],
    [1, "error"],
    [2, "unknown"],
  ]);
  assert.equal(readdirSync(join(pods[0], "shared/fleet"), { recursive: true }).sort(), [
    ".digests",
    ".digests/worker-7.json.gz.digest",
    "worker-7.json.gz",
  ]);
  assert.match(read(join(pods[0], "features.d/hopscope")), /\/model=\S*GX8\n/);
  utimesSync(join(pods[0], "state/reason"), 0, 0);
  assert.equal(plugin(pods[0]), [2, "unknown"]);
});

testNeeding([...kubernetes, compiler], "a real API server accepts the manifests and the labels", async () => {
  const nodes = {
    tray: await snapshotOf(rackTray()),
    pod: await snapshotOf(a3Server({ dies: 4, pod: 5 })),
    odd: nodeWith(1, [], { model: `(Ünique) "server" / ${"very long ".repeat(9)}` }),
  };
  await withKubernetes((kubectl) => {
    succeeds(kubectl(["apply", "--validate=strict", "--warnings-as-errors", "-f", example("kubernetes")]));
    const create = (name, labels) =>
      kubectl(["create", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "Node", metadata: { name, labels } }));
    assert.match(create("wrong", { model: "has spaces" }).stderr, /Invalid value/);
    for (const [name, snapshot] of Object.entries(nodes)) {
      const lines = exportAs(snapshot, { format: "labels" }).text.trim().split("\n");
      succeeds(create(name, Object.fromEntries(lines.map((line) => line.split("=")))));
    }
    const having = (label) =>
      kubectl(["get", "nodes", "-o", "name", "-l", `hopscope.feature.node.kubernetes.io/${label}`]).stdout.match(
        /\w+$/gm,
      );
    assert.equal(["shape", "nvlink-clique", "superpod=5"].map(having), [["odd", "pod", "tray"], ["tray"], ["pod"]]);
    assert.ok(having("model").includes("odd"));
  });
});

testNeeding([program("pdsh")], "the manual's pdsh line leaves a snapshot of each node", () => {
  const [recipe] = /^pdsh .*/m.exec(read(join(ROOT, "docs/fleet-collecting.md")));
  const fleet = scratch();
  // The exec module runs the command here, for each host, in place of SSH.
  const local = recipe
    .replace("pdsh", "pdsh -S -R exec")
    .replace("001-512", "001-003")
    .replace("sudo ", "")
    .replace("/shared/fleet", fleet);
  succeeds(run("sh", ["-c", `${local} --host %h --root ${sysfsWith()}`], { env: { PATH: installedPath() } }));
  assert.equal(
    [hopscope(["fleet", fleet, "--expect", "node[001-003]"]).status, readdirSync(join(fleet, ".digests")).length],
    [0, 3],
  );
});

testNeeding([program("actionlint")], "actionlint passes the GitHub workflow", () => {
  succeeds(run("actionlint", [example("github/topology.yaml")]));
});

test.run();
