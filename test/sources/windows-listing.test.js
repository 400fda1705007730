import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { assertRefused, factsOf, partOf, sample } from "../support/formats.js";
import { findProgram, program, testNeeding } from "../support/needs.js";

const LIST = sample("windows-listing.txt");

test("numbers are decimal, and a wrapped id is joined", () => {
  const facts = factsOf(LIST);
  assert.equal(partOf(facts, "0000:17:00.0"), {
    ...{
      id: "0000:17:00.0",
      type: "function",
      address: "0000:17:00.0",
      model: "NVIDIA RTX A6000",
      kind: "gpu",
      bridge: false,
    },
    ...{ vendor: 0x10de, device: 0x2230, subsystemVendor: 0x10de, subsystemDevice: 0x1459, revision: 0xa1 },
  });
  assert.is(partOf(facts, "0000:00:1f.6").kind, "nic");
  assert.is(partOf(facts, "0000:16:00.0").bridge, true);
});

test("an entry without numbers has no address", () => {
  const [port] = factsOf(LIST.replace("22\nDeviceID   : 0\nFunctionID : 0", "\nDeviceID   :\nFunctionID :")).parts;
  assert.equal([port.type, port.address], ["device", undefined]);
});

test("a cut-off or damaged entry is refused with its line", () => {
  assertRefused(LIST.slice(0, LIST.lastIndexOf("FunctionID")), /line 15: the entry is cut off: it has no FunctionID/);
  assertRefused(LIST.replace(": 31", ": 1f"), /line 15: .*not decimal/);
  assertRefused(LIST.replace(": 22", ": 23"), /line 8: 0000:17:00.0 is listed twice/);
});

testNeeding([program("pwsh")], "each layout that PowerShell prints gives the same devices", () => {
  const entries = String.raw`
    $entries = @(
      @('PCI Express Root Port', 'PCI\VEN_8086&DEV_2030&SUBSYS_00008086&REV_04\3&1&0&00', 22, 0, 0),
      @('NVIDIA RTX A6000', 'PCI\VEN_10DE&DEV_2230&SUBSYS_145910DE&REV_A1\4&2&0&0000', 23, 0, 0),
      @('Intel(R) Ethernet Connection (3) I219-LM', 'PCI\VEN_8086&DEV_15B9&SUBSYS_00008086&REV_09\3&1&0&FE', 0, 31, 6)
    ) | ForEach-Object { [pscustomobject] @{ Name = $_[0]; PnPID = $_[1]; BusID = $_[2]; DeviceID = $_[3]; FunctionID = "$($_[4])" } }`;
  const layouts = [
    "Format-List | Out-String -Width 56",
    "Format-Table -AutoSize | Out-String -Width 200",
    "ConvertTo-Csv",
    "ConvertTo-Csv -Delimiter ';'",
  ];
  const command = `${entries}\n${layouts.map((layout) => `$entries | ${layout}`).join("; 'NEXT'; ")}`;
  const env = { ...process.env, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1", POWERSHELL_TELEMETRY_OPTOUT: "1" };
  const outputs = execFileSync(findProgram("pwsh"), ["-NoProfile", "-Command", command], {
    encoding: "utf8",
    env,
  }).split("NEXT");
  assert.is(outputs.length, layouts.length);
  for (const output of outputs) assert.equal(factsOf(output), factsOf(LIST), output);
});

test.run();
