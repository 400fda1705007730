// One host's snapshots, in order, as events.

import type { Machine, MachineNode } from "../../core/machine.js";
import { groupBy } from "../../model/collections.js";
import { worstFirst } from "../../model/severity.js";
import type { HistoryEvent } from "../../snapshot/generated/history.js";
import type { Policy } from "../../snapshot/generated/policy.js";
import type { Judgement } from "../check/judge.js";
import { judge } from "../check/judge.js";
import type { Difference } from "../diff/difference.js";
import { toDraft } from "../diff/difference.js";
import { bestSerial, placeOf } from "../places.js";
import type { RuleName } from "../rules/index.js";
import { changeKindOf } from "../rules/index.js";
import { isShortBoard, namesMissingGpu } from "../rules/machine/device-lost.js";
import type { Draft } from "../rules/run.js";
import { joinCauses } from "../rules/run.js";

interface Open {
  event: HistoryEvent;
  draft: Draft;
  /** For a fault that shows only as a change: the machine as it was before. */
  baseline?: Machine;
}

/** Changes that are no fault. Each lasts until the next of its sort. */
const STEPS: string[] = ["attribute", "replaced", "renamed", "added"] satisfies RuleName[];

/** Across boots of one host a serial tells apart the like places that have no slot. */
const whereIs = (node: MachineNode): string =>
  node.slot ? placeOf(node) : `${placeOf(node)} ${bestSerial(node.serials)}`;

/** One for each of its devices, so that a fault which spreads or shrinks is still known. */
function keysOf({ rule, nodes, alike, seen }: Draft): string[] {
  return nodes.length > 0 ? nodes.map((node) => `${rule} ${whereIs(node)}`) : [`${rule} ${alike ?? seen}`];
}

export class Timeline {
  private readonly all: Open[] = [];
  private open: Open[] = [];
  /** The latest change of each sort. */
  private readonly steps = new Map<string, HistoryEvent>();
  /** The last snapshot that showed any device. */
  private previous?: Machine;
  private since: string | null = null;

  constructor(
    private readonly host: string,
    private readonly policy?: Policy,
  ) {}

  add(machine: Machine, time: string): void {
    const judgements = new Map<Machine | undefined, Judgement>();
    const against = (baseline: Machine | undefined): Judgement => {
      if (!judgements.has(baseline))
        judgements.set(baseline, judge(machine, { policy: this.policy, host: this.host, baseline, peers: false }));
      return judgements.get(baseline) as Judgement;
    };
    const mended = this.open.filter((open) => this.hasEnded(open, against(open.baseline), against(undefined)));
    for (const { event } of mended) event.until = time;
    this.open = this.open.filter((open) => !mended.includes(open));
    const back = new Set(mended.flatMap(({ draft }) => draft.nodes.map(placeOf)));
    const isBack = ({ nodes }: Draft): boolean => nodes.some((node) => back.has(placeOf(node)));

    const own = joinCauses(against(undefined).drafts.filter(({ severity }) => severity !== "info"));
    const ownByKey = new Map(own.flatMap((draft) => keysOf(draft).map((key) => [key, draft])));
    const { drafts, baseline } = against(this.previous);
    const known = new Set(this.open.flatMap(({ draft }) => keysOf(draft)));
    const faults = drafts.filter(({ rule, severity }) => severity !== "info" && !STEPS.includes(rule));
    for (const draft of [...joinCauses(faults), ...own]) {
      const keys = keysOf(draft);
      const alone = ownByKey.get(keys[0]);
      // A card that goes back to its slot has not moved away.
      if (keys.every((key) => known.has(key)) || (!alone && draft.rule === "moved" && isBack(draft))) continue;
      if (isShortBoard(draft) && this.open.some((open) => namesMissingGpu(open.draft))) continue;
      for (const key of keys) known.add(key);
      const open = {
        event: this.toEvent(draft, time, alone?.message),
        draft,
        baseline: alone ? undefined : this.previous,
      };
      this.open.push(open);
      this.all.push(open);
    }
    for (const difference of baseline?.differences ?? []) this.addStep(difference, time, isBack);
    if (machine.nodes.length > 0) this.previous = machine;
    this.since = time;
  }

  /** A fault whose evidence is gone has not been seen to end. */
  private hasEnded({ draft, event }: Open, now: Judgement, alone: Judgement): boolean {
    const keys = keysOf(draft);
    const same = [...alone.drafts, ...now.drafts].find((other) => keysOf(other).some((key) => keys.includes(key)));
    if (same && worstFirst(same, event) < 0) Object.assign(event, { severity: same.severity, message: same.message });
    const places = draft.nodes.map(placeOf);
    const lacksEvidence = now.results.gaps.some(
      ({ rule, nodes }) =>
        rule === draft.rule && (nodes?.some((node) => places.includes(placeOf(node.cardDevice))) ?? true),
    );
    return !same && !lacksEvidence && !alone.isBlind;
  }

  private addStep(difference: Difference, time: string, isBack: (draft: Draft) => boolean): void {
    const { rule, severity, version } = difference;
    if (!rule || !STEPS.includes(rule) || version === "companion" || (severity === "info" && !version)) return;
    const draft = toDraft(difference, rule);
    // A device that comes back is not new, and a setting that is put right is the end of its fault.
    if (
      (isBack(draft) && rule !== "replaced" && !version) ||
      this.all.some((open) => open.event.time === time && difference.sameAs?.includes(open.draft.rule) && !version)
    )
      return;
    const sort = `${rule} ${difference.setting} ${draft.nodes.map(whereIs)}`;
    const last = this.steps.get(sort);
    if (last) last.until = time;
    const event = this.toEvent(draft, time);
    this.steps.set(sort, event);
    this.all.push({ event, draft });
  }

  private toEvent({ rule, severity, message, nodes: [first] }: Draft, time: string, words = message): HistoryEvent {
    const kind = changeKindOf(rule);
    return {
      host: this.host,
      time,
      since: this.since,
      until: null,
      kind: kind && kind !== "attribute" ? kind : rule,
      rule,
      severity,
      slot: first?.slot?.name ?? null,
      message: words,
      flaps: false,
    };
  }

  get events(): HistoryEvent[] {
    const faults = this.all.filter(({ draft }) => !STEPS.includes(draft.rule));
    const byKey = groupBy(
      faults.flatMap(({ draft, event }) => keysOf(draft).map((key) => ({ key, event }))),
      ({ key }) => key,
    );
    for (const own of byKey.values()) {
      const cameAgain = own.some(
        ({ event: { until } }) => until && own.some(({ event }) => Date.parse(event.time) > Date.parse(until)),
      );
      if (cameAgain) for (const { event } of own) event.flaps = true;
    }
    return this.all.map(({ event }) => event);
  }
}
