// A policy says which changes were meant.

import { compareVersions } from "../../model/versions.js";
import { weigh } from "../check/waivers.js";
import type { OwnPolicy } from "../rules/rule.js";
import type { Draft } from "../rules/run.js";
import { satisfies, wantedVersions } from "../rules/versions.js";
import type { Difference } from "./difference.js";
import { nodesOf } from "./difference.js";

/** Another version is meant if the policy expects it. A downgrade must be asked for by its exact version. */
function isExpected(difference: Difference, policy: OwnPolicy): boolean {
  const { version, expected: was = "", seen = "" } = difference;
  if (!version || version === "companion") return false;
  const wanted = wantedVersions(policy, version, nodesOf(difference)).filter((one) => satisfies(seen, one));
  return wanted.some((one) => typeof one === "string" || compareVersions(seen, was) > 0);
}

/** Makes information of the changes that were meant. */
export function passMeant(differences: Difference[], policy: OwnPolicy): void {
  const expected = differences.filter((difference) => isExpected(difference, policy));
  const along = expected.length > 0 ? differences.filter(({ version }) => version === "companion") : [];
  for (const difference of [...expected, ...along]) Object.assign(difference, { severity: "info", version: undefined });
  for (const difference of expected) difference.message += ", as the policy expects";
}

/** Fails every other change that matters, unless it is waived, and adds what the policy expects in vain. */
export function failTheRest(differences: Difference[], unmet: Draft[], policy: OwnPolicy): Difference[] {
  // The policy names the cards that are wrong, which need not be the fewer.
  const isTold = ({ rule }: Difference): boolean =>
    rule === "mixed-firmware" && unmet.some((draft) => draft.rule === "expect-version");
  const raised = differences
    .filter((difference) => !isTold(difference))
    .map((difference): Difference => {
      const { severity, version, rule } = difference;
      return rule && (severity === "warning" || (version && version !== "companion"))
        ? { ...difference, severity: "error" }
        : difference;
    });
  const missed = unmet.map(
    (draft): Difference => ({ ...draft, kind: "attribute", members: draft.nodes.map((now) => ({ now })) }),
  );
  return [...raised, ...missed].flatMap((difference) => {
    const { rule, severity, message } = difference;
    if (!rule || severity === "info") return difference;
    const weighed = [rule, ...(difference.sameAs ?? [])].map((name) =>
      weigh({ rule: name, severity, nodes: nodesOf(difference) }, policy),
    );
    const reason = weighed.find((one) => one?.reason)?.reason;
    if (reason) return { ...difference, severity: "info", message: `${message} (waived: ${reason})` };
    return weighed[0] ? { ...difference, severity: weighed[0].draft.severity } : [];
  });
}
