// Figures and bits that no sample machine exercises, against the specifications and headers that define them.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { analyze, describe, open, path } from "../../host/api/index.js";
import { assignAddresses, ethernet, gpu, hostBridge, nic, rootPort } from "../support/machines/parts.js";
import { snapshotOf } from "../support/machines/sysfs.js";

const machineOf = (...ports) => snapshotOf(assignAddresses({ numaNodes: 1, hostBridges: [hostBridge(0, ports)] }));

test("a link's bandwidth is its rate less its coding", () => {
  // 8b/10b, then 128b/130b, then flits of 256 bytes with 14 of CRC and FEC.
  const rates = [
    [2.5, 8 / 10],
    [5, 8 / 10],
    [8, 128 / 130],
    [16, 128 / 130],
    [32, 128 / 130],
    [64, 242 / 256],
  ];
  for (const [at, [gigatransfers, share]] of rates.entries()) {
    const link = { speed: at + 1, width: 16 };
    const ports = [gpu, nic].map((card) => rootPort(card({ link, most: link }), { most: link }));
    const { bandwidth } = path(machineOf(...ports), "GPU0", "NIC0");
    assert.ok(Math.abs(bandwidth - (gigatransfers * 1000 * share * 16) / 8) < 2, `Gen${at + 1}: ${bandwidth}`);
  }
});

test("only a permanent MAC is a serial number", () => {
  // NET_ADDR_PERM, NET_ADDR_RANDOM, NET_ADDR_STOLEN and NET_ADDR_SET in linux/netdevice.h.
  const macs = [0, 1, 2, 3].map((addressType) => {
    const snapshot = machineOf(rootPort(ethernet({ serial: "02aabbfffeccdd00", net: "eno1", addressType })));
    return describe(snapshot).nodes.find(({ kind }) => kind === "nic").serials.mac;
  });
  assert.equal(macs, ["02:aa:bb:cc:dd:00", undefined, undefined, undefined]);
});

test("a virtual function's GUID, which an administrator sets, is no serial number", () => {
  const functions = [false, true].map((virtual, at) =>
    nic({ virtual, serial: "02aabbfffeccdd00", rdma: { name: `mlx5_${at}`, ports: [] } }),
  );
  const nics = describe(machineOf(rootPort(functions))).nodes.filter(({ kind }) => kind === "nic");
  assert.equal(
    nics.map(({ serials }) => serials.guid),
    ["02aabbfffeccdd00", undefined],
  );
});

test("each of lspci's ACS flags is the bit that pci_regs.h gives it", () => {
  const bits = {
    SrcValid: 1,
    TransBlk: 2,
    ReqRedir: 4,
    CmpltRedir: 8,
    UpstreamFwd: 16,
    EgressCtrl: 32,
    DirectTrans: 64,
  };
  for (const [set, bit] of Object.entries(bits)) {
    const flags = Object.keys(bits).map((flag) => flag + (flag === set ? "+" : "-"));
    const { nodes } = analyze(
      open(`00:01.0 PCI bridge: Intel Corporation Device 352a
\tBus: primary=00, secondary=01, subordinate=01, sec-latency=0
\tCapabilities: [220 v1] Access Control Services
\t\tACSCtl:\t${flags.join(" ")}
`),
    );
    assert.is(nodes.find(({ address }) => address === "0000:00:01.0").part.acsControl, bit, set);
  }
});

test.run();
