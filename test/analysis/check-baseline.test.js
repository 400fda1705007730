import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, initPolicy, open, parsePolicy } from "../../host/api/index.js";
import { assignAddresses, devicesOf, nodesOf, unplug } from "../support/machines/parts.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { seeded } from "../support/random.js";

const brief = ({ findings }) => findings.map(({ severity, rule, slot }) => `${severity} ${rule} ${slot}`);
const set = (nodes, fields) => [nodes].flat().map((node) => Object.assign(node, fields));

function server(change = () => {}, build = {}) {
  const machine = gpuServer(build);
  change({
    machine,
    gpus: devicesOf(machine, "gpu"),
    nics: devicesOf(machine, "nic").slice(2),
    drives: devicesOf(machine, "storage"),
  });
  return { ...snapshotOf(assignAddresses(machine, seeded(build.seed ?? 1))), context: { bootId: "one" } };
}
const good = server();
const narrow = ({ gpus }) => set(gpus[2].link, { width: 8 });
const redirect = ({ machine }) =>
  set(
    nodesOf(machine)
      .filter(({ role }) => role === "down")
      .slice(0, 5),
    { acs: 0x1d },
  );

test("a fault that the baseline confirms is one finding, with the pairs that it slows", () => {
  const report = check(server(narrow), { baseline: good });
  assert.equal(brief(report), ["error link-width 3"]);
  // Seven other GPUs and eight fast NICs; the two Ethernet ports were slower than x8 already.
  assert.match(report.findings[0].message, /new since the baseline\. The path of 15 pairs got worse/);
});

test("against another machine, nothing is told as a history", () => {
  const [{ message }] = check(server(narrow), { baseline: good, peers: true }).findings;
  assert.match(message, "The other machine does not have this. The path of 15 pairs is worse");
  assert.not.match(message, /\b(was|since|got)\b/);
});

test("a moved NIC is one finding, with the paths that got worse", () => {
  const moved = server(({ nics, drives }) => {
    unplug(drives[3]);
    [drives[3].parent.children, nics[0].parent.children] = [[nics[0]], []];
  });
  const report = check(moved, { baseline: server(({ drives }) => unplug(drives[3])) });
  assert.equal(brief(report), ["error moved 20"]);
  assert.match(report.findings[0].message, /path of 4 pairs got worse, such as NIC\d+ to GPU0: SYS, was PIX/);
});

test("a baseline of another host compares no serials", () => {
  const other = (change) => check(server(change, { host: "node02", seed: 2 }), { baseline: good });
  assert.equal([brief(other()), other().changes], [[], []]);
  assert.equal(brief(other(({ gpus }) => unplug(gpus[0]))), ["error missing 1"]);
  assert.ok(
    brief(check(server(undefined, { seed: 2 }), { baseline: good })).every((line) =>
      line.startsWith("warning replaced"),
    ),
  );
});

test("a baseline silences a warning that it shares, but neither an error nor a new warning", () => {
  const shared = check(server(redirect), { baseline: server(redirect) });
  assert.equal([brief(shared), shared.waived.map(({ finding }) => finding.rule)], [[], ["acs"]]);
  assert.equal(brief(check(server(redirect), { baseline: good })), ["warning acs null"]);
  assert.equal(brief(check(server(narrow), { baseline: server(narrow) })), ["error link-width 3"]);
});

test("error counts matter when they rise within one boot", () => {
  const withErrors = (errors) => server(({ gpus }) => set(gpus[0], { errors }));
  const baseline = withErrors({ corrected: 900, nonFatal: 2 });
  assert.equal(brief(check(baseline, { baseline })), []);
  assert.equal(brief(check(withErrors({ corrected: 9000, nonFatal: 2 }), { baseline })), ["warning pcie-errors 1"]);
  assert.equal(brief(check(withErrors({ corrected: 900, nonFatal: 3 }), { baseline })), ["error pcie-errors 1"]);
});

const GPUS = { kind: "gpu" };
const underPolicy = (snapshot, policy) => check(snapshot, { policy: { version: 1, ...policy } });

test("each expectation passes on the good machine, and fails on its fault", () => {
  const expect = [{ devices: GPUS, count: 8, nic: { withinSwitches: 1 }, pcie: { generation: 5, width: 16 } }];
  const found = (change) => brief(underPolicy(server(change), { expect })).filter((line) => line.includes("expect"));
  assert.equal(found(), []);
  assert.equal(
    found(({ gpus }) => set(gpus[0].link, { speed: 1 })),
    [],
  );
  assert.equal(
    found(({ gpus }) => unplug(gpus[0])),
    ["error expect-count null"],
  );
  assert.equal(
    found(({ nics }) => nics.slice(0, 2).map(unplug)),
    ["error expect-nic 1"],
  );
  assert.equal(
    found(({ gpus }) => set([gpus[4].link, gpus[4].parent.most], { speed: 4 })),
    ["error expect-pcie 5"],
  );
});

test("an expected link is held against a vendor's word, and is not checked without one", () => {
  const policy = { expect: [{ devices: GPUS, link: "NV18" }] };
  const paste = (word) =>
    open(`\tGPU0\tGPU1\tGPU2\nGPU0\tX\tNV18\t${word}\nGPU1\tNV18\tX\t${word}\nGPU2\t${word}\t${word}\tX\n`);
  assert.ok(underPolicy(paste("NV18"), policy).passed.includes("expect-link"));
  const wrong = underPolicy(paste("SYS"), policy).findings.filter(({ rule }) => rule === "expect-link");
  assert.equal(
    wrong.map(({ label }) => label),
    ["GPU2"],
  );
  const blind = underPolicy(good, policy);
  assert.equal([blind.findings, blind.notChecked.at(-1).rule], [[], "expect-link"]);
});

test("a policy changes severities and waives only what it names", () => {
  const faulty = server((parts) => [narrow(parts), redirect(parts), set(parts.gpus[5].link, { width: 4 })]);
  const waive = [{ rule: "link-width", devices: { slot: 3 }, reason: "wired x8" }];
  const report = underPolicy(faulty, { severity: { acs: "error" }, waive });
  assert.equal(brief(report), ["error link-width 6", "error acs null"]);
  assert.equal(
    report.waived.map(({ finding, reason }) => [finding.slot, reason]),
    [["3", "wired x8"]],
  );
  assert.equal(brief(underPolicy(faulty, { severity: { "link-width": "off", acs: "info" } })), ["info acs null"]);
});

test("a selector that matches nothing is an error", () => {
  assert.equal(brief(underPolicy(good, { expect: [{ devices: { model: "B200" }, pcie: { width: 16 } }] })), [
    "error policy null",
  ]);
  assert.equal(brief(underPolicy(good, { waive: [{ rule: "acs", devices: { slot: 99 }, reason: "x" }] })), [
    "error policy null",
  ]);
});

test("a policy file is refused by name and cause, but not for how it was saved", () => {
  const refused = {
    '{"version":1,"expects":[]}': 'unknown key "expects"',
    '{"version":1,"expect":[{"devices":{"kind":"gpu"},"cuont":8}]}': 'unknown key "cuont"',
    '{"version":1,"severity":{"link-widht":"off"}}': 'unknown rule "link-widht"',
    '{"version":1,"severity":{"__proto__":"off"}}': 'unknown rule "__proto__"',
    '{"version":1,"waive":[{"rule":"acs"}]}': "reason",
    '{"version":1,"waive":[{"rule":"policy","reason":"x"}]}': "cannot be waived",
    '{"version":2}': "newer",
    '{"version":1': "cut off",
  };
  for (const [text, cause] of Object.entries(refused)) {
    assert.throws(
      () => parsePolicy(text, "p.json"),
      ({ message }) => message.startsWith("p.json: ") && message.includes(cause),
      text,
    );
  }
  assert.equal(parsePolicy(Buffer.from('\ufeff{\r\n"version": 1\r\n}\r\n', "utf16le")), { version: 1 });
});

test("the policy of a good machine passes its peers, and fails a lesser one", () => {
  const policy = parsePolicy(JSON.stringify(initPolicy(good)));
  assert.equal(brief(check(server(undefined, { seed: 5 }), { policy })), []);
  assert.equal(
    brief(
      check(
        server(({ drives }) => unplug(drives[0])),
        { policy },
      ),
    ),
    ["error expect-count null"],
  );
});

test("a baseline shows an RDMA port that went down or slowed, even where its siblings cannot", () => {
  const withRate = (gigabits) => server(({ nics }) => nics.map(({ rdma }) => set(rdma.ports, { gigabits })));
  assert.equal(brief(check(withRate(200))), []);
  assert.equal(brief(check(withRate(200), { baseline: good })), ["error rdma-port 9"]);
  assert.equal(brief(check(good, { baseline: withRate(200) })), []);
  const down = server(({ nics }) => set(nics[1].rdma.ports, { state: "1: DOWN" }));
  assert.equal(brief(check(down, { baseline: good })), ["error rdma-port 10"]);
});

test("a driver that is gone is one finding, and ACS that was turned off is not told to be turned off", () => {
  const unbound = server(({ gpus }) => set(gpus, { driver: undefined }));
  assert.equal(brief(check(unbound, { baseline: good })), ["error no-driver 1"]);
  assert.equal(brief(check(good, { baseline: server(redirect) })), ["warning attribute null"]);
});

test("an idle GPU's width fails no policy, and --init expects no maker of drives", () => {
  const policy = initPolicy(good);
  const idle = server(({ gpus }) => set(gpus[0].link, { speed: 1, width: 8 }));
  assert.equal(brief(check(idle, { policy })).sort(), ["warning expect-pcie 1", "warning link-width 1"]);
  assert.equal(
    brief(
      check(
        server(({ drives }) => set(drives[0], { vendor: 0x1344, device: 0x51c3 })),
        { policy },
      ),
    ),
    [],
  );
});

test("two waivers cover one finding together, and a rule that is off can still be required", () => {
  const unbound = server(({ gpus }) => set(gpus.slice(0, 2), { driver: undefined }));
  const waive = [1, 2].map((slot) => ({ rule: "no-driver", devices: { slot }, reason: "spare" }));
  assert.equal(brief(underPolicy(unbound, { waive })), []);
  assert.equal(brief(underPolicy(unbound, { waive: waive.slice(1) })), ["error no-driver 1"]);
  assert.equal(brief(underPolicy(good, { severity: { nvlink: "off" }, require: ["nvlink"] })), ["error nvlink null"]);
});

test.run();
