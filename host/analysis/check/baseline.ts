// What a baseline adds to a check: changes as findings, rising error counts, and warnings that it shows to be normal.

import { type Comparison, compare, type RawChange, sharesNoSerial, unseenDevices } from "../../core/compare.js";
import { bestLink } from "../../core/connection.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import { findPath } from "../../core/matrix.js";
import { sameHost } from "../../model/hosts.js";
import type { Change } from "../../snapshot/generated/diff.js";
import { brief, capitalized, formatBandwidth, listOf, mentionWithLoad, plural } from "../../wording/words.js";
import { attributeChanges, portChanges, sameDevices, worsePorts } from "../diff/asides.js";
import { listChanges } from "../diff/index.js";
import { THEN_AND_NOW, wordChange } from "../diff/wording.js";
import type { RuleName } from "../rules/index.js";
import type { Draft, Results } from "../rules/run.js";
import { runRules } from "../rules/run.js";

/** Corrected errors in smaller numbers are a healthy link's noise. */
const CORRECTED_NOISE = 100;

const NEW_SINCE = ". This is new since the baseline";

/** The rules that tell the same fault as a kind of change, without a baseline. */
const SAME_FAULT: Partial<Record<Change["kind"], RuleName[]>> = {
  missing: ["device-lost", "not-listed"],
  "link-width": ["link-width"],
  "link-speed": ["link-width", "link-speed"],
  acs: ["acs"],
  attribute: ["no-driver"],
  fabric: ["nvlink", "npu-link", "fabric-state", "clique-split"],
};

/** Most imported files name no host. Serials that were redacted with two keys are no better than two machines'. */
function areTwoMachines(before: Machine, after: Machine): boolean {
  if (before.snapshot.context.redacted !== after.snapshot.context.redacted) return true;
  if (before.host !== null && after.host !== null) return !sameHost(before.host, after.host);
  return sharesNoSerial(compare(before, after));
}

export class Baseline {
  private readonly comparison: Comparison;
  private readonly olds: Map<MachineNode, MachineNode>;
  /** Whether the baseline is of another machine. */
  readonly peers: boolean;

  constructor(before: Machine, after: Machine, peers?: boolean) {
    this.peers = peers ?? areTwoMachines(before, after);
    this.comparison = compare(before, after, { peers: this.peers, worsePairs: true });
    this.olds = new Map(this.comparison.matched.map(({ old, now }) => [now, old]));
  }

  get changes(): Change[] {
    return listChanges(this.comparison, this.peers);
  }

  /** "; 14 pairs have a worse path, such as…". */
  private consequence({ worse }: RawChange): string {
    if (!worse) return "";
    const { pairs, from, to } = worse;
    const ends = [[from, to], [from, to].map((node) => this.olds.get(node) as MachineNode)];
    const links = ends.map(([a, b]) => bestLink(a, b));
    const rates = ends.map(([a, b]) => findPath(a, b).bandwidth).map((rate) => rate && formatBandwidth(rate));
    const [now, was] = links[0] !== links[1] ? links : rates[0] !== rates[1] ? rates : ["more switches", "fewer"];
    return `. The path of ${plural(pairs, "pair")} got worse, such as ${brief(from)} to ${brief(to)}: ${now}, was ${was}`;
  }

  private risingErrors(): Draft[] {
    const { before, after, matched } = this.comparison;
    const bootId = after.snapshot.context.bootId;
    if (this.peers || !bootId || bootId !== before.snapshot.context.bootId) return [];
    return matched.flatMap(({ old, now }): Draft[] => {
      const rise = (kind: "correctable" | "nonFatal" | "fatal"): number =>
        (now.part.errors?.[kind] ?? 0) - (old.part.errors?.[kind] ?? Infinity);
      const uncorrected = Math.max(rise("nonFatal"), 0) + Math.max(rise("fatal"), 0);
      if (!now.matters || (uncorrected === 0 && rise("correctable") < CORRECTED_NOISE)) return [];
      const errors =
        uncorrected > 0
          ? plural(uncorrected, "more uncorrected PCIe error")
          : `${rise("correctable")} more corrected PCIe errors`;
      const message = `${capitalized(mentionWithLoad(now))} has logged ${errors} since the baseline, in the same boot`;
      return [{ rule: "pcie-errors", severity: uncorrected > 0 ? "error" : "warning", message, nodes: [now] }];
    });
  }

  /** Adds to `results`. A fault that a rule has already found is told once, with what the baseline knows of it. */
  extend(results: Results): void {
    const byNode = new Map<string, Draft>();
    for (const draft of results.drafts)
      for (const node of draft.nodes) byNode.set(`${draft.rule} ${node.index}`, draft);
    const add = (draft: Draft, sameFault: RuleName[] = [], note = ""): void => {
      const inNew = draft.nodes.filter(({ machine }) => machine === this.comparison.after);
      const known = inNew.flatMap(({ index }) => sameFault.flatMap((rule) => byNode.get(`${rule} ${index}`) ?? []));
      for (const other of new Set(known)) {
        other.evidence = undefined;
        if (draft.severity === "error") other.severity = "error";
        if (!other.message.includes(NEW_SINCE)) other.message += `${NEW_SINCE}${note}`;
      }
      if (known.length === 0) results.drafts.push({ ...draft, message: draft.message + note });
    };

    for (const raw of this.comparison.changes) {
      const change = wordChange(raw, { ...THEN_AND_NOW, side: "now" });
      if (!change || change.severity === "info") continue;
      const isLink = change.kind.startsWith("link-");
      const nodes = raw.members
        .map(({ old, now }) => (now ?? old) as MachineNode)
        .map((node) => (isLink ? node.cardDevice : node));
      // The cost and the remedy of `acs` are those of turning it on.
      const rule = change.kind === "acs" && !raw.after ? "attribute" : (change.kind as RuleName);
      add(
        { rule, severity: change.severity, message: change.message, nodes },
        SAME_FAULT[rule as Change["kind"]],
        this.consequence(raw),
      );
    }
    for (const draft of this.risingErrors()) add(draft, ["pcie-errors"]);
    const byAddress = new Map(this.comparison.after.nodes.map((node) => [node.address, node]));
    const toDraft = (rule: RuleName, { severity, message, affected }: Change): Draft => {
      const nodes = affected.flatMap(({ newAddress }) => (newAddress && byAddress.get(newAddress)) || []);
      return { rule, severity, message, nodes };
    };
    for (const change of attributeChanges(this.comparison))
      if (change.severity !== "info") add(toDraft("attribute", change));

    // Another node's spare ports may be cabled where this one's are not.
    const severity = this.peers ? "warning" : "error";
    const worse = sameDevices(this.comparison).filter((pair) => worsePorts(pair).length > 0);
    for (const isKnown of [true, false]) {
      const pairs = worse.filter(({ now }) => byNode.has(`rdma-port ${now.index}`) === isKnown);
      for (const change of portChanges(pairs)) add({ ...toDraft("rdma-port", change), severity }, ["rdma-port"]);
    }

    results.ran.push("missing", "added", "moved", "replaced", "fabric", "attribute");
    const devices = unseenDevices(this.comparison).map(brief);
    if (devices.length > 0)
      results.gaps.push({
        rule: "missing",
        reason: `${listOf(devices, 4)}: in the baseline, but this evidence would not list them`,
      });
    const unlinked = this.comparison.matched.filter(
      ({ old, now }) => old.isFabricListed && !now.isFabricListed && !now.isLost,
    );
    if (unlinked.length > 0)
      results.gaps.push({
        rule: "fabric",
        reason: "the baseline has fabric links, but this evidence does not tell them",
      });
  }

  /** Tells whether the baseline has the same warning, on the same devices. */
  normalWarnings(): (draft: Draft) => boolean {
    const keysOf = (
      { rule, nodes, evidence }: Draft,
      toOld: (node: MachineNode) => MachineNode | undefined,
    ): string[] => nodes.map((node, at) => `${rule} ${toOld(node)?.index} ${evidence?.[at]}`);
    const known = new Set(runRules(this.comparison.before).drafts.flatMap((draft) => keysOf(draft, (node) => node)));
    return (draft) =>
      draft.severity === "warning" &&
      draft.evidence !== undefined &&
      keysOf(draft, (node) => this.olds.get(node)).every((key) => known.has(key));
  }
}
