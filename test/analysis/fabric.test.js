// Fabrics across nodes, on racks and SuperPoDs that the test libraries play.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fleet, pathAcross } from "../../host/api/index.js";
import { testNeeding } from "../support/needs.js";
import { compiler, snapshotOf } from "../support/play.js";
import { a3Server, nvswitchServer, RACK_CLUSTER, rackTray, ZERO_CLUSTER } from "../support/played-machines.js";

const OTHER_CLUSTER = "11111111-2222-3333-4444-555555555555";

async function collected(count, machineAt) {
  const snapshots = [];
  for (let at = 1; at <= count; at++) snapshots.push(await snapshotOf(machineAt(at, `n${at}`)));
  return snapshots;
}
const rack = (count, optionsAt) => collected(count, (tray, host) => rackTray({ host, tray, ...optionsAt(tray) }));
const brief = ({ fabricFindings }) => fabricFindings.map(({ severity, rule, hosts }) => `${severity} ${rule} ${hosts}`);
const reach = (a, b) => {
  const { link, operations } = pathAcross(a, "GPU0", b, "GPU3");
  return [link, ...operations.map(({ reachable }) => reachable)];
};

testNeeding([compiler], "a rack split in two is a warning, and its halves do not reach each other", async () => {
  const trays = await rack(4, (tray) => (tray > 2 ? { cliques: [5, 6, 7, 8] } : {}));
  const whole = fleet(trays.slice(0, 2));
  assert.equal([brief(whole), whole.cliques.length], [[], 4]);
  assert.equal(whole.cliques[0], {
    cluster: RACK_CLUSTER,
    type: "unicast-pointer",
    id: 32766,
    hosts: ["n1", "n2"],
    devices: 8,
  });
  const split = fleet(trays);
  assert.equal([brief(split), split.outliers], [["warning split-clique n1,n2,n3,n4"], []]);
  assert.equal(reach(trays[0], trays[1]), ["NVLink", true, true, true, true]);
  assert.equal(reach(trays[0], trays[2]), ["network", false, false, false, false]);
});

testNeeding([compiler], "a node outside its rack's clique or cluster is an error", async () => {
  const odd = { 4: { cliques: [32766, 99, 8, 9] }, 5: { cluster: OTHER_CLUSTER } };
  const trays = await rack(5, (tray) => odd[tray]);
  assert.equal(brief(fleet(trays)), ["error outside-clique n5", "error outside-clique n4"]);
  assert.equal(reach(trays[0], trays[3]), ["NVLink", true, false, true, true]);
  assert.is(reach(trays[0], trays[4])[0], "network", "equal clique ids in another cluster join nothing");
});

testNeeding([compiler], "nodes with a zero cluster UUID stay apart", async () => {
  const servers = [
    ...(await collected(2, (_, host) => nvswitchServer({ host }))),
    ...(await rack(1, () => ({ cluster: ZERO_CLUSTER, host: "n3" }))),
  ];
  const report = fleet(servers);
  assert.equal([report.cliques, brief(report)], [[], []]);
  assert.equal(reach(servers[0], servers[1]), ["network", false, false, false, false]);
});

testNeeding([compiler], "SuperPoDs are joined by pod, and a server id used twice is found", async () => {
  const places = [
    [0, 0],
    [0, 1],
    [0, 1],
    [1, 0],
    [undefined, 0],
    [undefined, 0],
  ];
  const servers = await collected(6, (at, host) =>
    a3Server({ host, dies: 4, pod: places[at - 1][0], server: places[at - 1][1] }),
  );
  const report = fleet(servers);
  assert.equal(
    report.superPods.map(({ id, hosts, devices }) => [id, hosts, devices]),
    [
      [0, ["n1", "n2", "n3"], 12],
      [1, ["n4"], 4],
    ],
  );
  assert.equal(brief(report), ["error duplicate-pod-id n2,n3"]);
  const link = (a, b) => pathAcross(servers[a], "NPU0", servers[b], "NPU1").link;
  assert.equal([link(0, 1), link(0, 3), link(4, 5), link(1, 2)], ["SuperPoD", "network", "network", null]);
});

test.run();
