// Which devices a job can be given. Placement, paths and exports all ask here.

import type { Machine, MachineNode } from "../../core/machine.js";
import { distinct, groupBy } from "../../model/collections.js";
import { isPassedThrough } from "../../model/vendors.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import { brief } from "../../wording/devices.js";
import { listOf } from "../../wording/words.js";
import { ancestorsOf } from "../ancestors.js";
import { isHidden } from "../rules/devices.js";
import type { Draft } from "../rules/run.js";
import { draftsByNode } from "../rules/run.js";
import type { Judgement } from "./judge.js";
import { judge } from "./judge.js";

export class Health {
  readonly judgement: Judgement;
  readonly drafts: Draft[];
  private readonly errors: Map<MachineNode, Draft[]>;

  /** A policy's waivers and severities count. */
  constructor(machine: Machine, policy?: Policy) {
    this.judgement = judge(machine, { policy });
    this.drafts = this.judgement.drafts;
    this.errors = draftsByNode(
      this.drafts.filter(({ severity }) => severity === "error"),
      ({ nodes, disables = [] }) => [...nodes, ...disables],
    );
  }

  /** A usable device answers, has its driver, is listed by its vendor's library and has no finding at error. */
  whyUnusable(node: MachineNode): string | undefined {
    if (node.isLost) return "it does not answer";
    if (isPassedThrough(node.part)) return "it is held for a virtual machine";
    if (node.part.driver === null && !node.isSeenWith("vendor")) return "it has no driver";
    // All of its traffic crosses the ports and switches above it.
    const errors = [node, ...ancestorsOf(node)].flatMap((one) => this.errors.get(one) ?? []);
    const rules = distinct(errors.map(({ rule }) => rule));
    if (rules.length > 0) return `it fails ${listOf(rules)} (see \`check\`)`;
    return isHidden(node) ? "it is hidden from this container or job" : undefined;
  }

  /** Those of `nodes` that are usable. A notice tells of each reason why others are not. */
  usable(nodes: MachineNode[], notices: string[]): MachineNode[] {
    const byReason = groupBy(nodes, (node) => this.whyUnusable(node));
    for (const [why, left] of byReason)
      if (why)
        notices.push(`left out ${listOf(left.map(brief))}: ${left.length > 1 ? why.replace(/^it/, "each") : why}`);
    return byReason.get(undefined) ?? [];
  }

  /** The findings that lie on these nodes. */
  on(nodes: MachineNode[]): Draft[] {
    const wanted = new Set(nodes);
    return this.drafts.filter((draft) => [...draft.nodes, ...(draft.disables ?? [])].some((node) => wanted.has(node)));
  }
}
