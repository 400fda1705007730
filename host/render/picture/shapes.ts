import { element, escapeXml, type XmlAttributes } from "../xml.js";
import type { Box } from "./layout.js";
import { fitText, textWidth } from "./text.js";

export interface TextStyle {
  size: number;
  /** The text is cut to this width. */
  room?: number;
  bold?: boolean;
  anchor?: "middle" | "end";
  class?: string;
  /** Reads upwards. */
  upright?: boolean;
}

export const round = (value: number): number => Math.round(value * 10) / 10;

/** `y` is the middle of the line. */
export function text(content: string, x: number, y: number, style: TextStyle): string {
  const { size, room = Infinity, bold } = style;
  const fitted = fitText(content.replace(/\s+/g, " "), room, size, bold);
  if (!fitted) return "";
  const attributes = {
    x: round(x),
    y: round(y + size * 0.35),
    class: style.class,
    "font-size": size,
    "font-weight": bold ? "bold" : undefined,
    // Whatever font stands in for Arial takes the same room.
    textLength: round(textWidth(fitted, size, bold)),
    lengthAdjust: "spacingAndGlyphs",
    "text-anchor": style.anchor,
    transform: style.upright ? `rotate(-90 ${round(x)} ${round(y)})` : undefined,
  };
  return element("text", attributes, escapeXml(fitted));
}

export function rectangle({ x, y, width, height }: Box, className: string, radius = 4): string {
  return element("rect", { class: className, x: round(x), y: round(y), width: round(width), height, rx: radius });
}

export function line(path: string, width: number): string {
  return element("path", { class: "line", d: path, "stroke-width": width });
}

export function group(attributes: XmlAttributes, parts: string[], tooltip?: string): string {
  return element("g", attributes, (tooltip ? element("title", {}, escapeXml(tooltip)) : "") + parts.join(""));
}
