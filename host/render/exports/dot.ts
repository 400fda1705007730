// The picture's boxes and wires for Graphviz, which lays them out itself.

import type { Health } from "../../analysis/check/usable.js";
import type { Machine, MachineNode } from "../../core/machine.js";
import { graph, label } from "../graphviz.js";
import { bridgeCaption, deviceCaption, frameCaption, stackCaption, wireCaption } from "../picture/captions.js";
import { buildFabric, linkedNodes } from "../picture/fabric.js";
import { buildScene, descendants, type Frame, type Item } from "../picture/scene.js";

const FILLS: Record<string, string> = { gpu: "#d3f0e4", npu: "#d3f0e4", accelerator: "#d3f0e4", nic: "#d9ecfb" };
const UNUSABLE = "#f9d6d3";
const FABRIC = 'color="#00795a", fontcolor="#00795a", penwidth=2';

function itemLines(item: Item, frame: Frame, health: Health): string[] {
  const { key, node, shape, stack, parent } = item;
  const device = shape === "device" && node && (stack ? stackCaption(stack) : deviceCaption(node, frame, 0));
  const why = device && !stack && node.matters && health.whyUnusable(node);
  const fill = why ? UNUSABLE : device ? (FILLS[node.kind] ?? "white") : "#e3e8ee";
  const above = parent?.key ?? (frame.rooted.includes(item) && frame.key);
  const { link, slot } = wireCaption(item);
  return [
    `${key} [${label(device ? [...Object.values(device), why || null] : bridgeCaption(item))}, fillcolor="${fill}"];`,
    ...(above ? [`${above} -- ${key} [${label([link, slot])}];`] : []),
  ];
}

export function dotGraph(machine: Machine, health: Health, { all }: { all?: boolean } = {}): string {
  const fabric = buildFabric(machine);
  const scene = buildScene(machine, { all, reveal: linkedNodes(fabric) });
  const keyOf = (node: MachineNode): string | undefined => scene.items.get(node.index)?.key;
  const frames = scene.frames.flatMap((frame) => {
    const { title, detail } = frameCaption(machine, frame);
    const inside = [
      `${label([title, detail])};`,
      ...(frame.rooted.length > 0 ? [`${frame.key} [label="CPU", fillcolor="#46525f", fontcolor="white"];`] : []),
      ...[...frame.rooted, ...frame.loose].flatMap(descendants).flatMap((item) => itemLines(item, frame, health)),
    ];
    return [`subgraph cluster_${frame.key} {`, ...inside.map((line) => `  ${line}`), "}"];
  });
  return graph("machine", `rankdir=LR, fontname="Helvetica", labelloc=t, ${label([machine.host])}`, [
    'edge [fontname="Helvetica", fontsize=9];',
    ...frames,
    ...fabric.bars.flatMap(({ key, title, members }) => [
      `${key} [${label([title])}, fillcolor="#00795a", fontcolor="white"];`,
      ...members.map((member) => `${keyOf(member.node)} -- ${key} [${label([member.label])}, ${FABRIC}];`),
    ]),
    // An xlabel, since dot can fail on labelled edges that take no part in ranking.
    ...fabric.curves.map(
      ({ a, b, word }) => `${keyOf(a)} -- ${keyOf(b)} [x${label([word])}, ${FABRIC}, constraint=false];`,
    ),
  ]);
}
