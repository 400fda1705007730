// Words and names that several commands must take alike.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { diff, diffFleets, open } from "../../host/api/index.js";
import { gpuServer } from "../support/machines/servers.js";
import { snapshotOf } from "../support/machines/sysfs.js";

test("C2C that becomes SYS in two pastes is a change", () => {
  const pasted = (word) => open(`\tGPU0\tGPU1\tCPU Affinity\nGPU0\t X \t${word}\t0-71\nGPU1\t${word}\t X \t72-143\n`);
  const { changes } = diff(pasted("C2C"), pasted("SYS"));
  assert.equal(
    changes.map(({ kind, severity }) => [kind, severity]),
    [["fabric", "error"]],
  );
  assert.equal(diff(pasted("C2C"), pasted("C2C")).changes, []);
});

test("the diff of two fleets pairs a host with its full name, and no other", () => {
  const unpaired = (...hosts) => {
    const { missing, added } = diffFleets(...hosts.map((host) => [snapshotOf(gpuServer({ host }))]));
    return [...missing, ...added];
  };
  assert.equal(unpaired("node01", "node01.example.org"), []);
  assert.equal(unpaired("node01.example.com", "node01.example.org"), ["node01.example.com", "node01.example.org"]);
});

test.run();
