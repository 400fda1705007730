import { test } from "uvu";
import * as assert from "uvu/assert";
import { matrix, topologyOf } from "../../host/api/index.js";
import { collectAmdGpus, PCIE, XGMI } from "../support/kfd-tree.js";

test("XGMI links join GPUs, and PCIe links do not", async () => {
  const snapshot = await collectAmdGpus([
    [1, 2, XGMI],
    [2, 1, XGMI],
    [1, 3, PCIE],
    [3, 0, PCIE],
  ]);
  assert.equal(matrix(snapshot).link[0], ["X", "XGMI", "NODE"]);
  assert.equal(
    topologyOf(snapshot).devices.map(({ properties }) => properties["PCI Address"]),
    ["0000:0c:00.0", "0000:22:00.0", "0000:9f:00.0"],
  );
});

test("a link that lacks CRAT_IOLINK_FLAGS_ENABLED, bit 0 in kfd_crat.h, joins nothing", async () => {
  const snapshot = await collectAmdGpus([
    [1, 2, XGMI, 0b1100],
    [2, 1, XGMI, 0],
    [1, 3, XGMI, 0b1101],
  ]);
  assert.equal(matrix(snapshot).link[0], ["X", "NODE", "XGMI"]);
});

test.run();
