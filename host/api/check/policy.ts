// Reading a policy, and finding the devices that it names.
import { normalizeAddress } from "../../core/address.js";
import { RULES, type RuleName } from "../../core/check/rules.js";
import type { Machine } from "../../core/machine.js";
import type { MachineNode } from "../../core/node.js";
import { InputError, naming } from "../../snapshot/errors.js";
import type { Policy, Selector } from "../../snapshot/generated/policy.js";
import validator from "../../snapshot/generated/policy.validator.js";
import { assertValid, parseJson } from "../../snapshot/validate.js";
import libraries from "../../sources/libraries.cjs";
import { cleanPaste } from "../../sources/text/paste.js";
import { deviceNames } from "../find-device.js";

export const POLICY_VERSION = 1;

export function toRuleName(name: string): RuleName {
  if (Object.hasOwn(RULES, name)) return name as RuleName;
  throw new InputError(`unknown rule "${name}"; the rules are ${Object.keys(RULES).join(", ")}`);
}

export function validatePolicy(value: unknown): Policy {
  const { version } = (value ?? {}) as { version?: unknown };
  if (typeof version === "number" && version > POLICY_VERSION) {
    throw new InputError(
      `policy format version ${version} is newer than this release reads (${POLICY_VERSION}); upgrade hopscope`,
    );
  }
  assertValid<Policy>(validator, value, "policy");
  const { severity = {}, waive = [], require = [] } = value;
  const adjusted = [...Object.keys(severity), ...waive.map(({ rule }) => rule)].map(toRuleName);
  if (adjusted.includes("policy")) throw new InputError('the rule "policy" cannot be waived or given another severity');
  require.forEach(toRuleName);
  return value;
}

/** `name` is only for messages. Throws `InputError`. */
export function parsePolicy(input: Uint8Array | string, name = "policy"): Policy {
  const text = typeof input === "string" ? input : libraries.encoding().legacyHookDecode(input);
  return naming(name, () => validatePolicy(parseJson(cleanPaste(text))));
}

export function isSelected(node: MachineNode, { kind, id, model, slot, name, rdma }: Selector): boolean {
  const [vendor, device] = id?.split(":").map((digits) => Number.parseInt(digits, 16)) ?? [];
  const isUnless = (wanted: unknown, test: () => boolean): boolean => wanted === undefined || test();
  return (
    !node.isVirtualFunction &&
    isUnless(kind, () => node.isEndpoint && node.kind === kind) &&
    isUnless(vendor, () => node.vendorId === vendor) &&
    isUnless(device, () => node.deviceId === device) &&
    isUnless(model, () => node.name.toLowerCase().includes(`${model}`.toLowerCase())) &&
    isUnless(slot, () => node.slot?.name.toLowerCase() === `${slot}`.toLowerCase()) &&
    isUnless(name, () => deviceNames(node).includes(normalizeAddress(`${name}`) ?? `${name}`.toLowerCase())) &&
    isUnless(rdma, () => (node.part.interfaces?.some(({ type }) => type === "rdma") ?? false) === rdma)
  );
}

export function selectEndpoints(machine: Machine, selector: Selector): MachineNode[] {
  return machine.treeOrder.filter((node) => node.isEndpoint && isSelected(node, selector));
}

/** "kind gpu, id 10de:2330". */
export function describeSelector(selector: Selector): string {
  return Object.entries(selector)
    .map(([key, value]) => `${key} ${value}`)
    .join(", ");
}
