import type { MachineNode } from "../../core/machine.js";
import { element } from "../xml.js";
import { type Bar, type Curve, type Fabric, stubKey } from "./fabric.js";
import { BAR_PITCH, type Layout } from "./layout.js";
import type { Scene } from "./scene.js";
import { group, line, rectangle, round, text } from "./shapes.js";
import { FABRIC_STYLES } from "./style.js";
import { textWidth } from "./text.js";

/** Where a device meets the gutter. */
interface Anchor {
  x: number;
  y: number;
  direction: number;
}

const BAR_WIDTH = 22;

/** Each kind of link in the picture, for its style and the legend. */
export function fabricWords({ bars, curves }: Fabric): string[] {
  const ofCurves = curves.map(({ word }) => word).sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return [...new Set([...bars.map(({ word }) => word), ...ofCurves])];
}

export const fabricClass = (words: string[], word: string): string => `fabric${words.indexOf(word) % FABRIC_STYLES}`;

function drawBar(bar: Bar, anchors: Anchor[], middle: number, className: string): { stubs: string[]; body: string } {
  const levels = anchors.map(({ y }) => y);
  const [top, bottom] = [Math.min(...levels), Math.max(...levels)];
  const height = Math.max(bottom - top + 24, textWidth(bar.title, 11, true) + 16);
  const box = { x: middle - BAR_WIDTH / 2, y: (top + bottom - height) / 2, width: BAR_WIDTH, height: round(height) };
  const stubs = bar.members.map(({ node, label }, at) => {
    const { x, y, direction } = anchors[at];
    const end = middle - (direction * BAR_WIDTH) / 2;
    return group({ class: className, "data-key": stubKey(bar, node) }, [
      line(`M${x} ${y}H${end}`, 2.5),
      element("circle", { class: "solid", cx: end, cy: y, r: 3.5 }),
      text(label, (x + end) / 2 + direction, y - 8, { size: 10, anchor: "middle" }),
    ]);
  });
  const style = { size: 11, bold: true, anchor: "middle", class: "inverse", upright: true } as const;
  const body = [rectangle(box, "solid", 6), text(bar.title, middle, box.y + height / 2, style)];
  return { stubs, body: group({ class: className, "data-key": bar.key }, body) };
}

function drawCurve(curve: Curve, from: Anchor, to: Anchor, room: number, className: string): string {
  // The further apart two devices of one side are, the further their arc swings out, so that arcs nest.
  const swing = from.direction === to.direction ? Math.min(room, 14 + Math.abs(from.y - to.y) / 2.5) : room;
  const control = ({ x, y, direction }: Anchor): string => `${round(x + direction * swing)} ${y}`;
  const path = `M${from.x} ${from.y}C${control(from)} ${control(to)} ${to.x} ${to.y}`;
  const tooltip = `${curve.a.label} to ${curve.b.label}: ${curve.word}`;
  return group({ class: className, "data-key": curve.key }, [line(path, 1.8)], tooltip);
}

export function drawFabric(fabric: Fabric, scene: Scene, layout: Layout): string[] {
  const { gutter } = layout;
  const words = fabricWords(fabric);
  const anchorOf = (node: MachineNode, offset = 0): Anchor => {
    const item = scene.items.get(node.index);
    const { x = 0, y = 0, width = 0, height = 0, direction = 1 } = (item && layout.items.get(item)) ?? {};
    return { x: direction > 0 ? x + width : x, y: y + height / 2 + offset, direction };
  };
  const lean = ({ members }: Bar): number =>
    -members.reduce((sum, { node }) => sum + anchorOf(node).direction, 0) / members.length;
  const bars = fabric.bars
    .toSorted((a, b) => lean(a) - lean(b))
    .map((bar, column) => {
      const middle = gutter.x + gutter.width / 2 + (column - (fabric.bars.length - 1) / 2) * BAR_PITCH;
      const anchors = bar.members.map(({ node }) => anchorOf(node));
      return drawBar(bar, anchors, middle, fabricClass(words, bar.word));
    });
  const curves = fabric.curves.map((curve) => {
    // Where a bar's line leaves the middle of a device, a curve leaves beside it.
    const offset = bars.length > 0 ? 9 * Math.sign(anchorOf(curve.b).y - anchorOf(curve.a).y || 1) : 0;
    const [from, to] = [anchorOf(curve.a, offset), anchorOf(curve.b, -offset)];
    return drawCurve(curve, from, to, gutter.width * 0.55, fabricClass(words, curve.word));
  });
  return [...curves, ...bars.flatMap(({ stubs }) => stubs), ...bars.map(({ body }) => body)];
}
