// Accepting a delivery, gating a roll-out and watching a fleet, each as one command.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { csvParse } from "d3-dsv";
import { test } from "uvu";
import * as assert from "uvu/assert";
import {
  check,
  diff,
  fleet,
  history,
  initFleetPolicy,
  initPolicy,
  parsePolicy,
  serializeSnapshot,
} from "../../host/api/index.js";
import { hopscope, scratch } from "../support/cli.js";
import { gpusOf, nodeWith, railsOf, strike } from "../support/machines/faults.js";
import { gpu } from "../support/machines/parts.js";
import { seeded } from "../support/random.js";

function saved(snapshots, folder = scratch()) {
  mkdirSync(folder, { recursive: true });
  for (const [at, snapshot] of snapshots.entries())
    writeFileSync(join(folder, `${snapshot.host}-${at}.json`), serializeSnapshot(snapshot, { compact: true }));
  return folder;
}
function written(name, text) {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}
function run(...args) {
  const { status, stdout } = hopscope([...args, "--format", "json"]);
  return { status, ...JSON.parse(stdout) };
}
const brief = ({ findings }) =>
  findings
    .map(({ severity, rule, hosts }) => `${severity} ${rule} ${hosts.length > 3 ? `${hosts.length} hosts` : hosts}`)
    .sort();
const flash =
  (firmware, count = 8) =>
  (machine) =>
    railsOf(machine)
      .slice(0, count)
      .map(({ rdma }) => Object.assign(rdma, { firmware }));
const set = (values) => (machine) => Object.assign(machine, values);
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at + 1));

const SMALL = { model: "GX4", switches: 2, accelerator: (extra) => gpu({ device: 0x20b2, ...extra }) };
const PLANTED = {
  13: strike("portDown", 2),
  21: strike("portDown"),
  34: strike("fatalErrors", 5),
  47: strike("errorStorm", 1),
  55: strike("acs"),
  68: set({ iommu: "DMA-FQ" }),
  72: flash("28.39.1002"),
  89: strike("otherFirmware", 6),
  101: set({ bios: "1.9.0" }),
  144: strike("halfRate"),
  170: strike("ethernet", 4),
};

function delivery(isFaulty) {
  const random = seeded(13);
  return times(240, (number) => {
    const idle = (machine) =>
      gpusOf(machine).map(({ link }) => random.chance(0.3) && Object.assign(link, { speed: 1 }));
    const narrowNic = (machine) => Object.assign(railsOf(machine)[1].link, { width: 8 });
    const fault = isFaulty && (number > 200 ? narrowNic : PLANTED[number]);
    return nodeWith(number, [idle, fault || []].flat(), {
      ...(number > 200 && SMALL),
      renumber: random,
      root: number % 10 > 0,
    });
  });
}

test("one command names the twelve faults of a delivery and nothing else, and a healthy one is silent", () => {
  const folder = saved(delivery(true));
  const report = run("fleet", folder);
  assert.equal(brief(report), [
    "error link-width 40 hosts",
    "error pcie-errors node034",
    "error pcie-errors node047",
    "error peer-port node144",
    "error rdma-port node013",
    "error rdma-port node021",
    "error rdma-port node170",
    "warning acs node055",
    "warning iommu node068",
    "warning mixed-firmware node089",
    "warning peer-bios node101",
    "warning peer-firmware node072",
  ]);
  assert.equal([report.status, report.notChecked.find(({ rule }) => rule === "acs").nodes], [1, 24]);
  const { stdout } = hopscope(["check", folder]);
  assert.match(stdout, "node[201-240]");
  assert.ok(stdout.split("\n").length < 70, stdout);
  assert.equal(fleet(delivery(false)).findings, []);
});

test("CSV and Markdown give a vendor the host, slot, part, serial, expected and seen", () => {
  const card = { serial: "0200c9fffe123450" };
  const folder = saved([
    nodeWith(1),
    nodeWith(2),
    nodeWith(3, (machine) => Object.assign(Object.assign(railsOf(machine)[0], card).link, { width: 8 })),
    nodeWith(4, strike("unplugged", 2)),
  ]);
  const rows = csvParse(hopscope(["fleet", folder, "--format", "csv"]).stdout).map(
    ({ host, slot, part, serial, expected, seen }) => [host, slot, part, serial, expected, seen],
  );
  assert.equal(rows, [
    ["node003", "9", "Mellanox ConnectX-7", card.serial, "x16", "x8"],
    ["node004", "3", "NVIDIA H100 SXM5", "", "present", "missing"],
  ]);
  assert.match(
    hopscope(["fleet", folder, "--format", "markdown"]).stdout,
    new RegExp(`node003 . 9 .*${card.serial}.* x16 . x8 . Reseat`),
  );
});

test("of two undated snapshots of one host, neither is silently picked", () => {
  const twice = [nodeWith(1, strike("narrow", 0)), nodeWith(1), nodeWith(2), nodeWith(3)];
  for (const snapshots of [twice, twice.toReversed()])
    assert.equal(
      fleet(snapshots).findings.map(({ rule }) => rule),
      ["link-width", "duplicate-host"],
    );
  assert.equal(brief(run("diff", saved(twice), saved(twice.slice(1)))), ["error duplicate-host node001"]);
});

const POLICY = `# What was ordered
version: 1
system:
  bios: { atLeast: 2.4 } # not the number 2.4
  acs: off
  iommu: off
expect:
  - devices: { id: 15b3:1021 }
    firmware: 28.43.1014
    ports: { active: 8, gigabits: 400, linkLayer: InfiniBand }
sections:
  - hosts: node[007-009]
    system: { bios: 2.10 }
    expect:
      - devices: { id: 15b3:1021 }
        firmware: 28.44.1036
  - model: GX4
    expect:
      - devices: { id: 15b3:1021 }
        ports: { active: 4 }
`;

test("a YAML policy expects versions, ports, ACS and the IOMMU, by model and by host", () => {
  const policy = parsePolicy(POLICY.replaceAll("\n", "\r\n"));
  const broken = (...args) =>
    check(nodeWith(...args), { policy }).findings.flatMap(({ rule, seen }) =>
      rule.startsWith("expect-") ? `${rule} ${seen}` : [],
    );
  assert.equal(
    [broken(1), broken(1, [], SMALL), broken(8, [flash("28.44.1036"), set({ bios: "2.10" })])],
    [[], [], []],
  );
  assert.equal(broken(8), ["expect-version 28.43.1014", "expect-version 2.4.1"]);
  assert.equal(broken(1, set({ bios: "2.3.9" })), ["expect-version 2.3.9"]);
  assert.equal(broken(1, set({ bios: "2.10.0" })), []);
  for (const fault of ["portDown", "halfRate", "ethernet"])
    assert.equal(broken(1, strike(fault, 3)), ["expect-ports 7"]);
  assert.equal(broken(1, [strike("acs", 0), set({ iommu: "DMA" })]), ["expect-acs on", "expect-iommu on"]);
  assert.ok(
    check(nodeWith(1, strike("acs"), { root: false }), { policy }).notChecked.some(({ rule }) => rule === "expect-acs"),
  );
});

test("validate takes a policy, and names what is wrong with one", () => {
  assert.match(hopscope(["validate", written("p.yaml", POLICY)]).stdout, "a valid policy");
  const refusals = {
    'unknown key "bois"': POLICY.replace("bios: 2.10", "bois: 2"),
    "not valid YAML.*line 2": "version: 1\nexpect: [}\n",
    "not a range": POLICY.replace("007-009", "9-7"),
    'needs "model" or "hosts"': '{"version":1,"sections":[{"build":"a"}]}',
  };
  for (const [cause, text] of Object.entries(refusals)) {
    const { status, stderr } = hopscope(["validate", written("p", text)]);
    assert.is(status, 2);
    assert.match(stderr, new RegExp(cause));
  }
});

test("what --init writes, from a node or from a fleet's majority, fails ACS that is on and ports that are down", () => {
  const nodes = [
    nodeWith(1, strike("portDown")),
    nodeWith(2, strike("acs")),
    ...[3, 4, 5].map((number) => nodeWith(number)),
    nodeWith(6, [], SMALL),
  ];
  for (const policy of [initPolicy(nodes[2]), initFleetPolicy(nodes)]) {
    const errors = (snapshot) =>
      check(snapshot, { policy }).findings.flatMap(({ rule }) => (rule.startsWith("expect-") ? rule : []));
    assert.equal(nodes.slice(0, 5).map(errors), [["expect-ports"], ["expect-acs"], [], [], []]);
  }
  const file = join(scratch(), "policy.yaml");
  hopscope(["fleet", saved(nodes), "--init", "-o", file]);
  assert.match(readFileSync(file, "utf8"), /^ {2}- model: Example GX4$/m);
  assert.equal(brief(run("fleet", saved(nodes.slice(2)), "--policy", file)), []);
  assert.is(check(nodeWith(9, [], { model: "GX9" }), { policy: initFleetPolicy(nodes) }).findings[0].rule, "policy");
});

const NEW = "28.44.1036";
const ROLL_OUT = { version: 1, expect: [{ devices: { id: "15b3:1021" }, firmware: NEW }] };

test("a roll-out's straggler, half-updated node and downgrade are named, and with a policy only they fail", () => {
  const odd = { 4: [], 7: flash(NEW, 5), 9: flash("28.39.1002") };
  const before = saved(times(12, (number) => nodeWith(number)));
  const after = saved(times(12, (number) => nodeWith(number, odd[number] ?? flash(NEW), { renumber: seeded(number) })));
  const slotsOf = ({ findings }, rule) =>
    findings
      .filter((finding) => finding.rule === rule)
      .flatMap(({ cases }) => cases.map(({ host, parts }) => `${host} ${parts.map(({ slot }) => slot)}`))
      .sort();
  const missed = ["node004 9,10,11,12,13,14,15,16", "node007 14,15,16"];

  const plain = run("diff", before, after);
  assert.equal([plain.status, slotsOf(plain, "straggler")], [0, missed]);
  assert.equal(
    plain.findings.filter(({ message }) => message.includes("downgrade")).map(({ hosts }) => hosts),
    [["node009"]],
  );

  const policy = written("policy.json", JSON.stringify(ROLL_OUT));
  const gated = run("diff", before, after, "--policy", policy);
  assert.equal([gated.status, slotsOf(gated, "expect-version")], [1, missed]);
  assert.equal(brief(gated), [
    "error attribute node009",
    "error expect-version node004",
    "error expect-version node007",
  ]);
  const whole = run("diff", before, saved(times(12, (number) => nodeWith(number, flash(NEW)))), "--policy", policy);
  assert.equal([whole.status, whole.findings], [0, []]);
});

test("a gate fails what came along unasked, unless it is waived", () => {
  const rename = (machine) => Object.assign(railsOf(machine)[0].rdma, { name: "ibp24s0" });
  const failing = (change, policy = ROLL_OUT) =>
    diff(nodeWith(1), nodeWith(1, [flash(NEW), change]), { policy }).changes.flatMap(({ severity, rule }) =>
      severity === "error" ? rule : [],
    );
  assert.equal(
    [strike("portDown", 0), strike("acs", 0), rename, set({ bios: "2.5.0" })].map((change) => failing(change)),
    [["rdma-port"], ["acs"], ["renamed"], ["attribute"]],
  );
  assert.equal(failing(rename, { ...ROLL_OUT, waive: [{ rule: "renamed", reason: "new udev rules" }] }), []);
  assert.equal(failing(set({ bios: "2.5.0" }), { ...ROLL_OUT, system: { bios: { atLeast: "2.5" } } }), []);
  assert.equal(failing(set({ bios: "2.3.0" }), { ...ROLL_OUT, system: { bios: { atLeast: "2.0" } } }), ["attribute"]);
});

test("between peers, idle link speeds and serials are not listed, in files and in folders", () => {
  const idle = (machine) => Object.assign(gpusOf(machine)[0].link, { speed: 1 });
  const other = { ...nodeWith(2, idle), host: "node001" };
  assert.equal(diff(nodeWith(1), other, { peers: true }).changes, []);
  assert.equal(run("diff", saved([nodeWith(1)]), saved([other]), "--peers").changes, []);
});

const day = (number) => `2026-03-${String(number + 1).padStart(2, "0")}T06:00:00.000Z`;
/** Day 1 is a Monday. Every boot has other bus numbers. */
const week = (...days) =>
  days.map((changes, at) => nodeWith(1, changes, { time: day(at + 1), renumber: seeded(at + 1) }));
const eventsOf = (snapshots) =>
  history(snapshots).events.map(
    ({ kind, severity, time, until, flaps }) =>
      `${severity} ${kind} ${time[9] - 1}-${until ? until[9] - 1 : ""}${flaps ? " flaps" : ""}`,
  );

test("history tells of a link that narrowed on Tuesday and was whole on Wednesday", () => {
  const folder = saved(week([], strike("narrow", 3), [], []).toReversed());
  const { status, events } = run("history", folder);
  assert.equal(
    [status, events.map(({ host, time, until, kind, severity, slot }) => [host, time, until, kind, severity, slot])],
    [0, [["node001", day(2), day(3), "link-width", "error", "4"]]],
  );
  assert.match(hopscope(["history", folder]).stdout, "2026-03-03 06:00 to 2026-03-04 06:00");
  const lines = week([], strike("narrow", 3))
    .map((snapshot) => serializeSnapshot(snapshot, { compact: true }))
    .join("");
  assert.is(hopscope(["history", written("all.jsonl", lines)]).status, 1);
});

test("history marks what flaps, follows what is missing, and takes no silence for a cure", () => {
  const [down, gone] = [strike("portDown", 1), strike("nicUnplugged", 2)];
  assert.equal(eventsOf(week([], [], [])), []);
  assert.equal(eventsOf(week([], down, [], down, down)), ["error rdma-port 2-3 flaps", "error rdma-port 4- flaps"]);
  assert.equal(eventsOf(week([], gone, gone, [])), ["error missing 2-4"]);
  assert.equal(eventsOf(week([], strike("dead", 0), strike("dead", 0), [])), ["error missing 2-4"]);
  assert.equal(eventsOf(week([], strike("halfRate"), strike("halfRate"), [])), ["error rdma-port 2-4"]);
  assert.equal(eventsOf(week([], strike("acs"), [])), ["warning acs 2-3"]);
  assert.equal(eventsOf(week([], flash(NEW), flash(NEW), flash("28.45.1"))), [
    "warning attribute 2-4",
    "warning attribute 4-",
  ]);
  const blind = week([], strike("narrow", 3), [], strike("narrow", 3), []);
  blind[2].sources = [];
  assert.equal(
    eventsOf(blind).filter((line) => line.includes("link-width")),
    ["error link-width 2-5"],
  );
});

test("collect --dated keeps each snapshot, and history reads them", () => {
  const folder = scratch();
  for (const _ of [1, 2])
    assert.is(hopscope(["collect", "--sources", "sysfs", "--host", "n1", "-o", folder, "--dated"]).status, 0);
  assert.equal(
    readdirSync(folder).map((name) => /^n1\.\d{8}T[\d.]+Z\.json$/.test(name)),
    [true, true],
  );
  assert.is(run("history", folder).hosts[0].snapshots, 2);
  assert.is(hopscope(["collect", "--dated"]).status, 2);
});

test.run();
