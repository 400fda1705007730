// Outputs too large to hold, and a limit on address space.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { csvParseRows } from "d3-dsv";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { exportAs, matrix, serializeSnapshot } from "../../host/api/index.js";
import { hopscope, PROGRAM, scratch } from "../support/cli.js";
import { openFile } from "../support/formats.js";
import { devicesOf } from "../support/machines/parts.js";
import { referencePair } from "../support/machines/reference.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { ROOT, testNeeding } from "../support/needs.js";
import { wideMachine } from "../support/wide-machine.js";

const [GOOD, FAULTY] = ["gpu-server", "gpu-server-faulty"].map((name) => join(ROOT, `examples/${name}.json`));

function saved(machine) {
  const file = join(scratch(), "wide.json");
  writeFileSync(file, serializeSnapshot(snapshotOf(machine)));
  return file;
}

/** With `hopscope` as a function. */
function shell(script, env = {}) {
  const own = { ...process.env, NODE: process.execPath, PROGRAM, GOOD, FAULTY, ...env };
  return spawnSync("bash", ["-c", `hopscope() { "$NODE" "$PROGRAM" "$@"; }; ${script}`], {
    env: own,
    encoding: "utf8",
  });
}

test("streamed JSON is the library's report, byte for byte", () => {
  const formats = join(ROOT, "test/fixtures/formats");
  for (const file of [GOOD, ...["p2p-test.txt", "nvidia-smi.txt", "numactl.txt"].map((name) => join(formats, name))]) {
    assert.is(
      hopscope(["matrix", file, "--format", "json"]).stdout,
      `${JSON.stringify(matrix(openFile(file)), null, 2)}\n`,
    );
  }
});

test("every pair of 192 devices is the naive walk's, in text and in CSV", () => {
  const machine = wideMachine(192);
  const [file, byAddress] = [saved(machine), new Map(devicesOf(machine).map((node) => [node.address, node]))];
  const { stdout } = hopscope(["export", file, "--format", "csv-pairs"]);
  assert.is(stdout, exportAs(openFile(file), { format: "csv-pairs" }).text);

  const printed = new Map();
  const [links, counts] = hopscope(["matrix", file])
    .stdout.split(/^(?:Best link|PCIe switches on the path|Device .*)\n/m)
    .slice(1);
  for (const block of `${links}${counts}`.trimEnd().split("\n\n")) {
    const [columns, ...rows] = block.split("\n").map((line) => line.trim().split(/ +/));
    for (const [label, ...cells] of rows)
      for (const [at, cell] of cells.entries()) {
        const key = `${label} ${columns[at]}`;
        printed.set(key, [...(printed.get(key) ?? []), cell]);
      }
  }
  const rows = csvParseRows(stdout).slice(1);
  assert.equal([rows.length, printed.size], [(192 * 191) / 2, 192 * 192]);
  for (const [, from, to, a, b, switches, pcie, link] of rows) {
    const truth = referencePair(byAddress.get(a), byAddress.get(b));
    const want = `${truth.pcie},${truth.switches}`;
    const seen = [[pcie, switches], [link, switches], printed.get(`${from} ${to}`), printed.get(`${to} ${from}`)];
    assert.is(seen.join(" "), Array(4).fill(want).join(" "), `${from} ${to}`);
  }
});

test("2,048 devices fit a heap that is smaller than the output, and a reader may leave", () => {
  const env = { WIDE: saved(wideMachine(2048)), NODE_OPTIONS: "--max-old-space-size=60" };
  for (const command of ["matrix", "matrix --format json", "export --format csv-pairs"]) {
    const { status, stdout, stderr } = shell(`set -o pipefail; hopscope ${command} "$WIDE" | wc -c`, env);
    assert.ok(status === 0 && Number(stdout) > 65e6, `${command}: ${stdout} ${stderr}`);
  }
  assert.equal(shell('set -o pipefail; hopscope matrix "$WIDE" | head -1 || echo failed', env).stdout, "Best link\n");
});

test("a damaged file among several leaves no part of a table", () => {
  const folder = scratch();
  writeFileSync(join(folder, "cut.json"), readFileSync(GOOD).subarray(0, 9000));
  const { status, stdout } = hopscope([
    "export",
    saved(wideMachine(192)),
    join(folder, "cut.json"),
    "--format",
    "csv-pairs",
  ]);
  assert.equal([status, stdout, readdirSync(folder)], [2, "", ["cut.json"]]);
});

const linux = { met: process.platform === "linux", reason: "ulimit -v is tried on Linux only", optional: true };

testNeeding([linux], "under 4 GB of address space, commands give the same output and exit codes", () => {
  const folder = scratch();
  const small = snapshotOf(wideMachine(64));
  for (let at = 0; at < 250; at++)
    writeFileSync(join(folder, `${at}.json`), serializeSnapshot({ ...small, host: `n${at}` }));
  for (const [script, status] of [
    ['hopscope explain - <"$FAULTY"', 0],
    ['hopscope diff <(cat "$GOOD") /dev/fd/3 3<"$FAULTY"', 1],
    ['hopscope fleet "$FOLDER"', 0],
    ["hopscope check absent.json", 2],
    ['hopscope place "$GOOD" --count 1 --format env', 0],
  ]) {
    const [free, limited] = ["", "ulimit -v 4000000; "].map((limit) => shell(limit + script, { FOLDER: folder }));
    assert.equal([limited.status, limited.stdout, limited.stderr], [status, free.stdout, free.stderr], script);
  }
});

testNeeding([linux], "there, a job keeps its own environment, and a program is told what to do", () => {
  const job = shell(
    `ulimit -v 4000000; hopscope place "$GOOD" --count 1 -- sh -c 'echo "[$NODE_OPTIONS][$HOPSCOPE_LAUNCHER]"'`,
    { NODE_OPTIONS: "--no-warnings" },
  );
  assert.is(job.stdout, "[--no-warnings][]\n", job.stderr);
  const env = {
    LIBRARY: join(ROOT, "dist/node.js"),
    CODE: "import(process.env.LIBRARY).then(({ matrix, open }) => matrix(open(fs.readFileSync(process.env.GOOD))))",
  };
  assert.match(
    shell('ulimit -v 4000000; "$NODE" -e "$CODE"', env).stderr,
    "start Node with --disable-wasm-trap-handler",
  );
  assert.is(shell('ulimit -v 4000000; "$NODE" --disable-wasm-trap-handler -e "$CODE"', env).status, 0);
});

test.run();
