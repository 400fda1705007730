// libhwloc and PoCL, really loaded, against what their own tools print on this machine.
import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { describe, open, topologyOf } from "../../host/api/index.js";
import { hopscope } from "../support/cli.js";
import { findProgram, program, testNeeding } from "../support/needs.js";
import { compiler, snapshotOf } from "../support/play.js";
import { openclGpus } from "../support/played-machines.js";

const run = (name, ...args) => execFileSync(findProgram(name), args, { encoding: "utf8", timeout: 60_000 });
const collected = (sources, env) =>
  open(hopscope(["collect", "--sources", sources], { env: { ...process.env, ...env } }).stdout);
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const ascending = (a, b) => a - b;

testNeeding([program("lstopo-no-graphics")], "hwloc gives the CPUs and memory that lstopo lists", () => {
  const lstopo = (type) => run("lstopo-no-graphics", "--disallowed", "--only", type, "-v");
  const { devices } = topologyOf(collected("hwloc", { HWLOC_SYNTHETIC: "pack:3 core:5 pu:1" }));
  const threads = devices.flatMap(({ computeResources }) => computeResources.map(({ properties }) => properties));
  assert.equal(
    threads.map((thread) => thread["Logical Processor Id"]).sort(ascending),
    captures(lstopo("pu"), /P#(\d+)/g)
      .map(Number)
      .sort(ascending),
  );
  assert.is(
    new Set(threads.map((thread) => thread["Physical Processor Id"])).size,
    captures(lstopo("core"), /^(Core)/gm).length,
  );
  assert.equal(
    devices.map(({ memorySpaces }) => memorySpaces[0].size),
    captures(run("lstopo-no-graphics", "--disallowed", "--of", "xml"), /local_memory="(\d+)"/g).map(Number),
  );
});

testNeeding([program("lstopo-no-graphics")], "sysfs gives the PCI devices that lstopo lists", () => {
  const listed = captures(run("lstopo-no-graphics", "--whole-io", "--of", "xml"), /pci_busid="([^"]+)"/g);
  const functions = describe(collected("sysfs")).nodes.filter(({ address }) => address?.includes("."));
  assert.equal(functions.map(({ address }) => address).sort(), listed.sort());
});

testNeeding([program("clinfo")], "OpenCL gives the devices that clinfo lists", () => {
  // PoCL's memory otherwise follows what is free at the moment.
  process.env.POCL_MEMORY_LIMIT = "1";
  const printed = run("clinfo", "--raw");
  const column = (key) => captures(printed, new RegExp(`^\\[\\w+/\\d+\\]\\s+CL_DEVICE_${key}\\s+(.*\\S)`, "gm"));
  const { devices } = topologyOf(collected("opencl"));
  assert.ok(devices.length > 0, "PoCL is installed");
  assert.equal(
    devices.map(({ properties }) => properties.Name),
    column("NAME"),
  );
  assert.equal(
    devices.map(({ memorySpaces }) => String(memorySpaces[0].size)),
    column("GLOBAL_MEM_SIZE"),
  );
  assert.equal(
    devices.map(({ computeResources }) => String(computeResources[0].properties["Compute Units"])),
    column("MAX_COMPUTE_UNITS"),
  );
});

testNeeding([compiler], "an OpenCL GPU's address is read from whichever extension offers it", async () => {
  const snapshot = await snapshotOf(openclGpus());
  assert.equal(
    topologyOf(snapshot).devices.map(({ type, properties }) => [type, properties["PCI Address"]]),
    [
      ["OpenCL GPU", "0002:c1:03.1"],
      ["OpenCL GPU", "0000:3b:01.0"],
      ["OpenCL GPU", undefined],
    ],
  );
});

test.run();
