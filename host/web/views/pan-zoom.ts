import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";

const LARGEST_FIT = 1.35;
/** Below this, text cannot be read, so a tall picture fits by its width and is panned. */
const SMALLEST_FIT_BY_HEIGHT = 0.45;
const EDGE = 24;

/** Pans and zooms `sheet` within `viewport`. It keeps the picture fitted until the user moves it. */
export class PanZoom {
  private isFitted = true;
  private readonly behaviour = zoom<HTMLElement, unknown>().scaleExtent([0.02, 6]).clickDistance(4);
  private readonly selection;
  private readonly observer = new ResizeObserver(() => this.refit());

  constructor(
    private readonly viewport: HTMLElement,
    private readonly sheet: HTMLElement,
  ) {
    this.behaviour.on("zoom", ({ transform: { x, y, k }, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
      if (sourceEvent) this.isFitted = false;
      sheet.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
    });
    this.selection = select(viewport).call(this.behaviour);
    this.observer.observe(viewport);
  }

  dispose(): void {
    this.observer.disconnect();
  }

  fit(): void {
    this.isFitted = true;
    const [{ clientWidth, clientHeight }, { offsetWidth, offsetHeight }] = [this.viewport, this.sheet];
    if (offsetWidth === 0 || clientWidth === 0) return;
    const byHeight = Math.max(clientHeight / offsetHeight, SMALLEST_FIT_BY_HEIGHT);
    const scale = Math.min(LARGEST_FIT, clientWidth / offsetWidth, byHeight);
    const [x, y] = [(clientWidth - offsetWidth * scale) / 2, Math.max(0, (clientHeight - offsetHeight * scale) / 2)];
    this.selection.call(this.behaviour.transform, zoomIdentity.translate(x, y).scale(scale));
  }

  refit(): void {
    if (this.isFitted) this.fit();
  }

  zoomBy(factor: number): void {
    this.isFitted = false;
    this.selection.call(this.behaviour.scaleBy, factor);
  }

  /** In pixels of the screen. */
  panBy(x: number, y: number): void {
    this.isFitted = false;
    const scale = this.sheet.getBoundingClientRect().width / this.sheet.offsetWidth;
    this.selection.call(this.behaviour.translateBy, x / scale, y / scale);
  }

  /** Brings an element to the middle if it is out of view. */
  reveal(element: Element): void {
    const [box, view] = [element.getBoundingClientRect(), this.viewport.getBoundingClientRect()];
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    if (x > view.left && x < view.right && y > view.top + EDGE && y < view.bottom - EDGE) return;
    this.panBy(view.x + view.width / 2 - x, view.y + view.height / 2 - y);
  }
}
