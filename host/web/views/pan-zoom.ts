import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";

const LARGEST_FIT = 1.35;
/** Below this, the smallest labels cannot be read, so a picture that does not fit is panned. */
export const READABLE_SCALE = 0.8;
const EDGE = 24;

/** Pans and zooms `sheet` within `viewport`. It keeps the picture fitted until the user moves it. */
export class PanZoom {
  private fitting?: "readable" | "whole" = "readable";
  private readonly behaviour = zoom<HTMLElement, unknown>().scaleExtent([0.02, 6]).clickDistance(4);
  private readonly selection;
  private readonly observer = new ResizeObserver(() => this.refit());

  constructor(
    private readonly viewport: HTMLElement,
    private readonly sheet: HTMLElement,
  ) {
    this.behaviour.on("zoom", ({ transform: { x, y, k }, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
      if (sourceEvent) this.fitting = undefined;
      sheet.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
    });
    this.selection = select(viewport).call(this.behaviour);
    this.observer.observe(viewport);
  }

  dispose(): void {
    this.observer.disconnect();
  }

  fit(fitting: "readable" | "whole"): void {
    this.fitting = fitting;
    const [{ clientWidth, clientHeight }, { offsetWidth, offsetHeight }] = [this.viewport, this.sheet];
    if (offsetWidth === 0 || clientWidth === 0) return;
    const whole = Math.min(LARGEST_FIT, clientWidth / offsetWidth, clientHeight / offsetHeight);
    const scale = fitting === "whole" ? whole : Math.max(whole, READABLE_SCALE);
    const spare = [clientWidth - offsetWidth * scale, clientHeight - offsetHeight * scale];
    const [x, y] = spare.map((length) => Math.max(0, length / 2));
    this.selection.call(this.behaviour.transform, zoomIdentity.translate(x, y).scale(scale));
    this.viewport.classList.toggle("overflows", Math.min(...spare) < -EDGE);
    this.reveal(...this.matterOf());
  }

  refit(): void {
    if (this.fitting) this.fit(this.fitting);
  }

  zoomBy(factor: number): void {
    this.fitting = undefined;
    this.selection.call(this.behaviour.scaleBy, factor);
  }

  /** In pixels of the screen. */
  panBy(x: number, y: number): void {
    this.fitting = undefined;
    this.move(x, y);
  }

  private move(x: number, y: number): void {
    const scale = this.sheet.getBoundingClientRect().width / this.sheet.offsetWidth;
    this.selection.call(this.behaviour.translateBy, x / scale, y / scale);
  }

  /** What should be in view, if not all can be: the first of these that the picture has. */
  matterOf(): Element[] {
    const wanted = [".selected", ".lit:has(.box)", ".error:has(> .box)", ".warning:has(> .box)"];
    const found = wanted.map((selector) => [...this.sheet.querySelectorAll(selector)]).find(({ length }) => length > 0);
    return found ?? [...this.sheet.querySelectorAll(".device")].slice(0, 1);
  }

  /** Moves as little as it takes to bring these into view; if they do not all fit, the first device among them. */
  reveal(...elements: Element[]): void {
    const view = this.viewport.getBoundingClientRect();
    if (elements.length === 0 || view.width === 0) return;
    const boxes = elements.map((element) => element.getBoundingClientRect());
    const lead = (elements.find((element) => element.matches(".device")) ?? elements[0]).getBoundingClientRect();
    const shift = (near: "left" | "top", far: "right" | "bottom"): number => {
      const all = [Math.min(...boxes.map((box) => box[near])), Math.max(...boxes.map((box) => box[far]))];
      const [start, end] = all[1] - all[0] <= view[far] - view[near] ? all : [lead[near], lead[far]];
      const gap = Math.min(EDGE, Math.max(0, view[far] - view[near] - (end - start)) / 2);
      return start < view[near] ? view[near] - start + gap : end > view[far] ? view[far] - end - gap : 0;
    };
    this.move(shift("left", "right"), shift("top", "bottom"));
  }
}
