import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, evidence, open, redact, serializeSnapshot } from "../../host/api/index.js";
import { factsOf, factsOfSnapshot, PASTES, pick, sample } from "../support/formats.js";

const [TEXT, XML] = [sample("nvidia-smi-q.txt"), sample("nvidia-smi-q.xml")];
const findings = (text) => check(open(text)).findings.map(({ rule, address }) => `${rule} ${address}`);

test("text and XML give one GPU alike, and only a whole list gives indices", () => {
  const [fromText, fromXml] = [factsOf(TEXT).parts[1], factsOf(XML).parts[0]];
  for (const part of [fromText, fromXml]) {
    assert.equal(pick(part, "address", "link", "memoryBytes", "serials"), {
      address: "0000:a1:00.0",
      link: { speed: 5, width: 8, maxSpeed: 5 },
      memoryBytes: 81559 * 2 ** 20,
      serials: { uuid: "5ec2e700-1111-2222-3333-444455556661", board: "1650000007701" },
    });
  }
  assert.equal([fromText.indices, fromXml.indices], [{ nvml: 1, minor: 0 }, undefined]);
  assert.equal([fromText.mig, fromText.device, fromText.fabric.cliques[0]], [false, 0x2330, 7]);
});

test("it reads the same however it was pasted", () => {
  for (const text of [TEXT, XML])
    for (const [name, paste] of Object.entries(PASTES)) assert.equal(factsOf(paste(text)), factsOf(text), name);
  assert.equal(factsOf(TEXT.replace(/^ +/gm, "").replace(/ +/g, " ")), factsOf(TEXT));
});

test("an error in place of a value is unknown, and faults reach the rules", () => {
  assert.is(factsOf(TEXT.replace("1650000007700", "Unknown Error")).parts[0].serials.board, undefined);
  assert.ok(findings(TEXT.replace("1650000007700", "GPU is lost")).includes("device-lost 0000:21:00.0"));
  assert.ok(findings(TEXT.replace("Completed", "In Progress")).includes("fabric-state 0000:21:00.0"));
  assert.ok(findings(TEXT.replace("Full", "Degraded")).includes("fabric-state 0000:21:00.0"));
  assert.not.match(findings(TEXT).join(), /fabric|lost/);
});

test("a fact rests on its line", () => {
  const [{ location, raw }] = evidence(open(TEXT), "GPU0").facts.find(({ name }) => name === "Memory").evidence;
  assert.equal([location, raw.replace(/ +/g, " ")], ["line 26", "Total : 81559 MiB"]);
});

test("redaction keeps only what is read", () => {
  for (const text of [TEXT, XML]) {
    const redacted = redact(open(text));
    assert.not.match(serializeSnapshot(redacted), /5ec2e7|16500000077|secret/i);
    assert.equal(factsOfSnapshot(redacted).parts.at(-1).link, factsOf(text).parts.at(-1).link);
  }
});

test.run();
