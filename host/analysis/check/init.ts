import type { MachineNode } from "../../core/machine.js";
import { hex } from "../../model/address.js";
import type { Expectation, Policy, Selector } from "../../snapshot/generated/policy.js";
import { analyze, type MachineInput } from "../join/analyze.js";
import { pairMatrices } from "../matrix.js";
import { switchesToNic } from "../rules/policy/expect-nic.js";
import { cardLink, loadedSpeed } from "../rules/policy/expect-pcie.js";
import { selectEndpoints } from "../rules/selectors.js";
import { check } from "./index.js";
import { POLICY_VERSION } from "./policy.js";

/** By model and not by place, so that the policy fits every node of this build. Its drives come from several makers. */
function selectorOf(node: MachineNode): Selector {
  const [vendor, device] = [node.vendorId, node.deviceId];
  return vendor === null || device === null || node.kind === "storage"
    ? { kind: node.kind }
    : { kind: node.kind, id: `${hex(vendor, 4)}:${hex(device, 4)}` };
}

/** Undefined unless all are known. */
function least(values: (number | null | undefined)[]): number | undefined {
  return values.every((value) => typeof value === "number") ? Math.min(...values) : undefined;
}

function expectationOf(selector: Selector, devices: MachineNode[], nics: MachineNode[]): Expectation {
  const expectation: Expectation = { devices: selector, count: devices.length };
  const generation = least(devices.map(loadedSpeed));
  const width = least(devices.map((node) => cardLink(node)?.width)) as 16 | undefined;
  if (generation || width) expectation.pcie = { ...(generation && { generation }), ...(width && { width }) };
  if (!devices[0].isAccelerator) return expectation;

  const { link, pcie } = pairMatrices(devices[0].machine, devices);
  const words = [...new Set(link.flat())].filter((word) => word !== "X");
  const hasFabric = link.some((row, a) => row.some((word, b) => word !== pcie[a][b]));
  if (hasFabric && words.every((word) => word !== null && word !== "NVLink")) {
    const parts = [...new Set(words.map((word) => `${word}`.split("+")[0]))];
    expectation.link = parts.length === 1 ? parts[0] : parts;
  }
  const withinSwitches = Math.max(...switchesToNic(devices, nics).map((count) => count ?? Infinity));
  if (withinSwitches < Infinity) expectation.nic = { withinSwitches };
  return expectation;
}

/** A policy that expects what a good machine has. Its findings are not waived: each deserves a reason of its own. */
export function initPolicy(input: MachineInput): Policy {
  const machine = analyze(input);
  const devices = machine.treeOrder.filter((node) => node.isImportant && node.kind !== "other" && node.isPresent);
  const ordered = [...devices.filter((node) => node.isAccelerator), ...devices.filter((node) => !node.isAccelerator)];
  const selectors = new Map(ordered.map(selectorOf).map((selector) => [JSON.stringify(selector), selector]));
  const nics = selectEndpoints(machine, { kind: "nic" });
  const expect = [...selectors.values()].map((selector) =>
    expectationOf(
      selector,
      selectEndpoints(machine, selector).filter((node) => devices.includes(node)),
      nics,
    ),
  );
  const policy: Policy = {
    version: POLICY_VERSION,
    description: `What ${machine.system.model ?? machine.host ?? "a good machine"} has`,
    expect,
  };
  // What could be checked here must not go unchecked elsewhere. Link speed cannot be, whenever a GPU is idle.
  const require = check(machine, { policy }).passed.filter(
    (rule) => rule.startsWith("expect-") || rule === "link-width" || rule === "nvlink",
  );
  return { ...policy, require };
}
