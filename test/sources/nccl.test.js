import { test } from "uvu";
import * as assert from "uvu/assert";
import { hopscope } from "../support/cli.js";
import { assertRefused, factsOf, partOf, pick, sample } from "../support/formats.js";

const DUMP = sample("nccl-dump.xml");

test("a dump gives switches, GPUs, NICs and links as seen", () => {
  const facts = factsOf(DUMP);
  assert.equal(
    facts.parts.map(({ id, type, parent, declared }) => [id, type, parent, declared]),
    [
      ["numa0", "numa-root", undefined, undefined],
      ["0000:11:00.0", "switch", "numa0", undefined],
      ["0000:13:00.0", "function", "0000:11:00.0", undefined],
      ["0000:14:00.0", "function", "0000:11:00.0", undefined],
      ["numa1", "numa-root", undefined, undefined],
      ["0000:81:00.0", "function", "numa1", undefined],
    ],
  );
  assert.equal(facts.links[0], { kind: "nvlink", from: "0000:13:00.0", far: "device", to: "0000:14:00.0", count: 12 });
  assert.equal(pick(partOf(facts, "0000:81:00.0"), "numa", "cpuMask", "interfaces"), {
    numa: 1,
    cpuMask: "ffff0000",
    interfaces: [{ type: "rdma", name: "mlx5_0", ports: [{ number: 1, gigabits: 200 }] }],
  });
  assert.is(facts.system.processor.family, 25);
  assert.is(facts.lists, "some");
});

test("NCCL's speed is a limit of both ends, and is not passed off as the link", () => {
  const gpu = partOf(factsOf(DUMP), "0000:13:00.0");
  assert.equal(pick(gpu, "link", "attributes"), {
    link: undefined,
    attributes: [{ name: "link limit", value: "8 GT/s x16" }],
  });
});

test("a provider's file is declared, and its invented ids are unknown", () => {
  const facts = factsOf(sample("nccl-provider.xml"));
  assert.ok(facts.parts.every(({ declared }) => declared));
  assert.equal(pick(partOf(facts, "ffff:ff:01.0"), "type", "vendor"), { type: "switch", vendor: undefined });
});

test("a link ends at a switch, at a CPU, or nowhere that is known", () => {
  const far = (link) => factsOf(DUMP.replace(/<nvlink [^>]*>/, link)).links.find(({ from }) => from === "0000:13:00.0");
  assert.equal(pick(far('<nvlink target="fffffff:ffff:ff" count="18" tclass="0x068000"/>'), "far", "to"), {
    far: "switch",
    to: undefined,
  });
  assert.is(far('<nvlink target="0006:00:00.0" count="3" tclass="0x068001"/>').far, "cpu");
  assert.is(far('<xgmi target="0000:14:00.0" count="4" tclass="0x038000"/>').kind, "xgmi");
  assert.is(far('<nvlink target="0000:13:00.0" count="12" tclass="0x030200"/>'), undefined);
});

test("of a dump that covers several hosts, only the first is read, with a notice", () => {
  const facts = factsOf(DUMP.replace('host_hash="0x1" numaid="1"', 'host_hash="0x2" numaid="0"'));
  assert.is(partOf(facts, "0000:81:00.0"), undefined);
  assert.match(facts.notices.join(), "covers 2 hosts");
});

test("a damaged file is refused with its line", () => {
  assertRefused(DUMP.replace("</system>", ""), /line 25: the XML is cut off inside the <system> of line 1/);
  assertRefused(DUMP.replace('count="12"', 'count="many"'), /line 6: count is "many"/);
  assertRefused(DUMP.replace('count="12"', 'count="0.5"'), /line 6: count is 0.5, not a whole number/);
  assertRefused(DUMP.replace('busid="0000:14', 'busid="0000:13'), /line 9: 0000:13:00.0 is listed twice/);
  assertRefused("<system><disk/></system>", /not an NCCL topology/);
});

test("a file that is imported and exported again keeps its link speeds", () => {
  const links = (xml) =>
    [...xml.matchAll(/busid="([^"]+)".*link_speed="([\d.]+)[^"]*" link_width="(\d+)"/g)]
      .map(([, bus, speed, width]) => `${bus} ${+speed} ${width}`)
      .sort();
  for (const xml of [DUMP, sample("nccl-provider.xml")]) {
    const exported = links(hopscope(["export", "-", "--format", "nccl"], { input: xml }).stdout);
    assert.equal(
      exported,
      links(xml).filter((link) => !link.endsWith(" 0")),
    );
    assert.ok(exported.length > 1);
  }
});

test.run();
