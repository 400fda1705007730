import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { savedName, useAnswer, worker } from "../client.js";
import { type FileRoute, go, shownFile, subjectOf } from "../route.js";
import type { PictureRequest, PictureView } from "../worker/picture.js";
import { currentTheme } from "./header.js";
import { PanZoom } from "./pan-zoom.js";
import { SaveButton, Toggle } from "./parts.js";
import { Search } from "./search.js";

const ZOOM_STEP = 1.3;
const PAN_STEP = 80;
const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function requestOf(route: FileRoute): PictureRequest {
  const { view, all, node, from, to } = route;
  return { ...subjectOf(route), all, findings: view === "findings", ...(view === "matrix" ? { from, to } : { node }) };
}

function highlight(sheet: HTMLElement, { lit, narrowest, selected }: PictureView): void {
  sheet.classList.toggle("has-path", lit.length > 0);
  for (const element of sheet.querySelectorAll<SVGElement>("[data-key]")) {
    const key = element.dataset.key as string;
    element.classList.toggle("lit", lit.includes(key));
    element.classList.toggle("narrowest", narrowest.includes(key));
    element.classList.toggle("selected", key === selected);
    if (element.dataset.node === undefined) continue;
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", "-1");
  }
}

/** The nearest box that lies in a direction, where straying sideways counts triple. */
function neighbour(
  sheet: HTMLElement,
  current: Element | null,
  [right, down]: [number, number],
): SVGElement | undefined {
  const boxes = [...sheet.querySelectorAll<SVGElement>("[data-node]")];
  if (!current) return boxes.find((box) => box.matches(".device")) ?? boxes[0];
  const centre = (element: Element): number[] => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [fromX, fromY] = centre(current);
  const ahead = boxes.flatMap((box) => {
    const [x, y] = centre(box);
    const [along, across] = [
      (x - fromX) * right + (y - fromY) * down,
      Math.abs((x - fromX) * down + (y - fromY) * right),
    ];
    return along > 1 ? { box, distance: along + 3 * across } : [];
  });
  return ahead.sort((a, b) => a.distance - b.distance)[0]?.box;
}

function openBox(target: EventTarget | null): void {
  const node = (target as Element).closest<SVGElement>("[data-node]")?.dataset.node;
  if (node !== undefined) go({ view: "device", node: Number(node) });
}

export function PicturePane({ route, children }: { route: FileRoute; children: ComponentChildren }) {
  const request = requestOf(route);
  const { value, error, isPending } = useAnswer(request, () => worker.picture(request));
  const viewport = useRef<HTMLDivElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const panZoom = useRef<PanZoom>(null);

  useLayoutEffect(() => {
    panZoom.current = new PanZoom(viewport.current as HTMLElement, sheet.current as HTMLElement);
    return () => panZoom.current?.dispose();
  }, []);
  useLayoutEffect(() => panZoom.current?.fit(), [route.file, route.all]);
  useLayoutEffect(() => {
    if (value || error) document.getElementById("preview")?.remove();
    if (!value || !sheet.current) return;
    highlight(sheet.current, value);
    panZoom.current?.refit();
    const selected = sheet.current.querySelector(".selected");
    if (selected) panZoom.current?.reveal(selected);
  }, [value, error]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const [direction, view] = [DIRECTIONS[event.key], panZoom.current as PanZoom];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (direction && event.shiftKey) view.panBy(-direction[0] * PAN_STEP, -direction[1] * PAN_STEP);
    else if (direction) {
      const current = (event.target as Element).closest("[data-node]") ?? sheet.current?.querySelector(".selected");
      const next = neighbour(sheet.current as HTMLElement, current ?? null, direction);
      next?.focus({ preventScroll: true });
      if (next) view.reveal(next);
    } else if (event.key === "Enter" || event.key === " ") openBox(event.target);
    else if (event.key === "+" || event.key === "=") view.zoomBy(ZOOM_STEP);
    else if (event.key === "-") view.zoomBy(1 / ZOOM_STEP);
    else if (event.key === "0") view.fit();
    else return;
    event.preventDefault();
  };

  return (
    <section class="picture-pane" aria-busy={isPending}>
      <div class="toolbar">
        <Search route={route} />
        {children}
        <Toggle checked={route.all} onToggle={(all) => go({ all })}>
          All functions
        </Toggle>
        <span class="spacer" />
        {isPending && <progress aria-label="Drawing" />}
        <fieldset class="segments" aria-label="Zoom">
          <button type="button" aria-label="Zoom out" onClick={() => panZoom.current?.zoomBy(1 / ZOOM_STEP)}>
            −
          </button>
          <button type="button" onClick={() => panZoom.current?.fit()}>
            Fit
          </button>
          <button type="button" aria-label="Zoom in" onClick={() => panZoom.current?.zoomBy(ZOOM_STEP)}>
            +
          </button>
        </fieldset>
        <SaveButton
          name={savedName(shownFile(route), "picture.svg")}
          content={() => worker.pictureFile(request, currentTheme())}
        >
          Save SVG
        </SaveButton>
      </div>
      {error && <p role="alert">{error}</p>}
      <div
        ref={viewport}
        class="viewport"
        role="application"
        aria-label="Picture. Arrows move between devices, Enter opens one, Shift and arrows pan, plus and minus zoom, 0 fits."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that its label names
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={(event) => openBox(event.target)}
      >
        {/* The picture escapes all text, and the policy allows no script. */}
        <div ref={sheet} class="sheet" dangerouslySetInnerHTML={{ __html: value?.svg ?? "" }} />
      </div>
    </section>
  );
}
