import { InputError, naming } from "../../snapshot/errors.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import validator from "../../snapshot/generated/policy.validator.js";
import { assertValid, parseJson } from "../../snapshot/validate.js";
import libraries from "../../sources/libraries.cjs";
import { cleanPaste } from "../../sources/text/paste.js";
import { RULES, type RuleName } from "../rules/index.js";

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
