import { test } from "uvu";
import * as assert from "uvu/assert";
import { assertRefused, factsOf, partOf, pick, sample } from "../support/formats.js";

const [V1, V3] = [sample("hwloc-v1.xml"), sample("hwloc-v3.xml")];

test("versions 1 and 3 give the same devices, nodes and processors", () => {
  for (const facts of [factsOf(V1), factsOf(V3)]) {
    assert.equal(partOf(facts, "0000:81:00.0"), {
      ...{ id: "0000:81:00.0", type: "function", address: "0000:81:00.0", parent: "0000:80:00.0" },
      ...{ vendor: 0x10de, device: 0x1db5, subsystemVendor: 0x10de, subsystemDevice: 0x1249, revision: 0xa1 },
      ...{ classCode: 0x030200, model: "Tesla V100-SXM2-32GB", link: { megabytes: 15754 }, numa: 1, cpus: "64" },
      ...{ indices: { nvml: 1 }, serials: { uuid: "00000001-aaaa-4bbb-8ccc-123456789abc" } },
    });
    assert.equal(pick(partOf(facts, "0000:80:02.0"), "parent", "link", "serials", "interfaces"), {
      parent: "0000:80",
      link: undefined,
      serials: { guid: "02000000000000a1" },
      interfaces: [{ type: "rdma", name: "mlx5_0", ports: [{ number: 1, state: "ACTIVE" }] }],
    });
    assert.equal(facts.slots[1], { source: "hwloc", name: "4", address: "0000:81:00" });
    assert.equal(facts.system.numaNodes[1], { id: 1, cpus: "64", memoryBytes: 2 ** 30, distances: [21, 10] });
    assert.equal(facts.system.cpus[1], { id: 64, package: 1, core: 0 });
    assert.is(facts.attributes.find(({ name }) => name === "L2 cache").value, 2 ** 20);
    assert.match(facts.system.host, /^twin/);
  }
});

test("NVLink bandwidth becomes a count only where the GPU's generation allows it", () => {
  const links = (text) => factsOf(text).links.map(({ from, far, to, count }) => [from, far, to, count]);
  assert.equal(links(V3), [
    ["0000:11:00.0", "device", "0000:81:00.0", 2],
    ["0000:11:00.0", "cpu", undefined, 3],
    ["0000:81:00.0", "device", "0000:11:00.0", 2],
  ]);
  assert.is(links(V3.replaceAll("Tesla V100-SXM2", "Future"))[0][3], undefined);
  assert.is(links(V3.replaceAll("50000", "100000"))[0][3], undefined, "seven links are more than a V100 has");
  assert.equal([factsOf(V3).listsFabric, factsOf(V1).listsFabric], [true, false]);
});

test("a device that hangs from the whole machine has no NUMA node, even if a cgroup hides all nodes but one", () => {
  const machine = (sets) => `<topology version="2.0"><object type="Machine" ${sets}>
    <object type="NUMANode" os_index="0" cpuset="0x1" nodeset="0x1"/>
    <object type="PCIDev" pci_busid="0000:00:01.0" pci_type="0200 [8086:10d3] [0000:0000] 00"/></object></topology>`;
  assert.is(factsOf(machine('cpuset="0x1" nodeset="0x1"')).parts[0].numa, 0);
  assert.is(
    factsOf(machine('cpuset="0x1" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x3"')).parts[0].numa,
    undefined,
  );
});

test("a file without devices does not claim that there are none", () => {
  assert.is(factsOf('<topology version="2.0"><object type="Machine"/></topology>').lists, "some");
});

test("damaged XML is refused with its line", () => {
  assertRefused(
    V3.slice(0, V3.indexOf('<info name="PCISlot"')),
    /line 12: the XML is cut off inside the <object> of line 12/,
  );
  assertRefused(V3.replace("0000:11:00.0", "eleven"), /line 12: pci_busid is "eleven"/);
  assertRefused(V3.replace("0000:81:00.0", "0000:11:00.0"), /0000:11:00.0 is listed twice/);
  assertRefused(V3.replace("75000 0 ", ""), /NVLinkBandwidth matrix is damaged: it has 7 values for 3/);
  assertRefused(V3.replace('"3.0"', '"4.0"'), /version 4 is newer/);
  assertRefused(V3 + V3, /a second XML document|damaged XML/);
});

test("entities are never expanded, and nesting is bounded", () => {
  const entities =
    '<!DOCTYPE topology [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>\n<topology><object type="&b;"/></topology>';
  assertRefused(entities, /line 2: damaged XML: an entity/);
  assertRefused(`<topology>${"<object>".repeat(100_000)}`, /limit of 120 levels/);
});

test.run();
