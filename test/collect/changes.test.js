// Diffs of what the vendors' libraries say.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { diff } from "../../host/api/index.js";
import { testNeeding } from "../support/needs.js";
import { compiler, snapshotOf } from "../support/play.js";
import { a3Server, hccsServer, nvswitchServer, rackTray, ubServer } from "../support/played-machines.js";

async function changesAfter(make, change, options) {
  const later = make();
  change(later);
  const [before, after] = await Promise.all([snapshotOf(make()), snapshotOf(later, options)]);
  return diff(before, after).changes;
}

const kindsOf = (changes) => [...new Set(changes.map(({ kind }) => kind))];
const summaries = (changes) => changes.map(({ kind, severity, address }) => [kind, severity, address]);

testNeeding([compiler], "two snapshots of one machine have no change", async () => {
  for (const make of [nvswitchServer, rackTray, a3Server, ubServer]) {
    assert.equal(await changesAfter(make, () => {}), [], make.name);
  }
});

testNeeding([compiler], "a lost NVLink is one error, on its GPU; one that sleeps is nothing", async () => {
  const withState = (state) => changesAfter(nvswitchServer, ({ gpus }) => Object.assign(gpus[2].links[7], { state }));
  assert.equal(summaries(await withState(0)), [["fabric", "error", "0000:3a:00.0"]]);
  assert.equal(await withState(2), []);
});

testNeeding([compiler], "an HCCS link that fell back to PCIe is an error", async () => {
  const changes = await changesAfter(hccsServer, ({ npus }) => {
    npus[1].links[4] = npus[4].links[1] = "SYS";
  });
  assert.equal(
    changes.map(({ kind, severity }) => [kind, severity]),
    [["fabric", "error"]],
  );
  assert.match(changes[0].message, "HCCS");
});

testNeeding([compiler], "a changed clique, cluster or SuperPoD id is reported with both values", async () => {
  const cases = [
    [rackTray, { cliques: [32766, 7, 8, 4242] }, /4242/],
    [rackTray, { cluster: "0a0b0c0d-1111-2222-3333-444455556666" }, /0a0b0c0d/],
    [(options) => a3Server({ dies: 4, pod: 6101, ...options }), { pod: 6202 }, /6101.*6202|6202.*6101/],
  ];
  for (const [make, options, words] of cases) {
    const changes = await changesAfter(make, (machine) => Object.assign(machine, make(options)));
    assert.equal(kindsOf(changes), ["fabric"], JSON.stringify(options));
    assert.match(changes[0].message, words);
  }
});

testNeeding([compiler], "a changed attribute is reported, on its device", async () => {
  const changes = await changesAfter(hccsServer, ({ npus }) => Object.assign(npus[3].attributes, { 101: 20 }));
  assert.equal(
    changes.map(({ kind, address }) => [kind, address]),
    [["attribute", "0000:29:00.0"]],
  );
  assert.match(changes[0].message, /AICORE_CORE_NUM.*(24.*20|20.*24)/);
});

testNeeding([compiler], "swapped CUDA indices are only a renumbering", async () => {
  const changes = await changesAfter(rackTray, (machine) => Object.assign(machine, { cudaOrder: [1, 0, 3, 2] }));
  assert.equal([kindsOf(changes), changes[0].severity], [["renumbered"], "info"]);
});

testNeeding([compiler], "a GPU with another UUID is replaced, and one off the bus is an error", async () => {
  const other = nvswitchServer({ host: "node02" }).gpus[5];
  const replaced = await changesAfter(nvswitchServer, ({ gpus }) => gpus.splice(5, 1, other));
  assert.equal(summaries(replaced), [["replaced", "warning", "0000:ab:00.0"]]);
  for (const how of ["lost", "lostAfterHandle"]) {
    const lost = await changesAfter(nvswitchServer, ({ gpus }) => Object.assign(gpus[5], { [how]: true }));
    assert.equal(
      summaries(lost.filter(({ severity }) => severity !== "info")),
      [["missing", "error", "0000:ab:00.0"]],
      how,
    );
  }
});

testNeeding([compiler], "an older driver, a crash or a visible-devices variable takes nothing away", async () => {
  const cases = [
    [rackTray, (machine) => Object.assign(machine, { driver: 2 })],
    [nvswitchServer, ({ faults }) => Object.assign(faults, { "nvmlDeviceGetNvLinkState.3": "crash" })],
    [nvswitchServer, () => {}, { env: { CUDA_VISIBLE_DEVICES: "3" } }],
    [hccsServer, () => {}, { env: { ASCEND_RT_VISIBLE_DEVICES: "3,4" } }],
    [() => ({ ...hccsServer(), kinds: ["acl"] }), () => {}, { env: { ASCEND_RT_VISIBLE_DEVICES: "3,4" } }],
  ];
  for (const [make, change, options] of cases) {
    const changes = await changesAfter(make, change, options);
    assert.equal(
      changes
        .filter(({ severity }) => severity === "error" || severity === "warning")
        .filter(({ message, rule }) => rule !== "driver-fault" && !/driver version/.test(message)),
      [],
    );
  }
});

test.run();
