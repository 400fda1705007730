// Only the cells in view exist, so a matrix of thousands of devices scrolls like one of ten.
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { textWidth } from "../../render/picture/text.js";
import { worker } from "../client.js";
import { type FileRoute, go, subjectOf } from "../route.js";
import type { Cell, Frame, Heading } from "../worker/matrix.js";
import { cellHeat, cellMeaning, cellText } from "./heat.js";
import { Sign } from "./parts.js";

const TILE = 32;
const MOST_TILES = 64;
const FONT_SIZE = 10.5;
/** Beside the longest heading: room for a sign, and padding. */
const HEADING_MARGIN = 26;
const LONGEST_HEADING = 220;
const ROW_HEIGHT = 26;
const WIDEST_COLUMN = 64;
const SCROLLBAR = 16;
const STEPS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-20, 0],
  PageDown: [20, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

const nameOf = ({ label, alias }: Heading): string => (alias ? `${label} (${alias})` : label);

function pixels(lengths: Record<string, number>): Record<string, string> {
  return Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));
}

function inView(offset: number, length: number, step: number, count: number): number[] {
  const first = Math.floor(offset / step);
  const end = Math.min(count, Math.ceil((offset + length) / step));
  return Array.from({ length: Math.max(0, end - first) }, (_, at) => first + at);
}

function useScrollWindow(scroller: RefObject<HTMLElement | null>) {
  const [view, setView] = useState({ left: 0, top: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const measure = (): void =>
      setView({
        left: element.scrollLeft,
        top: element.scrollTop,
        width: element.offsetWidth,
        height: element.offsetHeight,
      });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure);
    return () => observer.disconnect();
  }, []);
  return view;
}

/** Gives a cell if its tile has come, and asks for the tile if not. */
function useCells(route: FileRoute): (row: number, column: number) => Cell | undefined {
  const tiles = useRef(new Map<string, Cell[][] | undefined>()).current;
  const [, setArrivals] = useState(0);
  return (row, column) => {
    const [top, left] = [row - (row % TILE), column - (column % TILE)];
    const key = `${top} ${left}`;
    if (!tiles.has(key)) {
      if (tiles.size >= MOST_TILES) tiles.delete(tiles.keys().next().value as string);
      tiles.set(key, undefined);
      worker.matrixTile(subjectOf(route), route.devices, top, left, TILE).then((tile) => {
        if (tiles.has(key)) tiles.set(key, tile);
        setArrivals((count) => count + 1);
      });
    }
    return tiles.get(key)?.[row - top][column - left];
  };
}

function HeadingCell({
  heading,
  isChosen,
  style,
}: {
  heading: Heading;
  isChosen: boolean;
  style: Record<string, string>;
}) {
  const { label, alias, description, mark } = heading;
  return (
    <div
      class={isChosen ? "heading chosen" : "heading"}
      style={style}
      title={[alias, description, mark?.message].filter(Boolean).join("\n")}
    >
      {mark && <Sign severity={mark.severity} />}
      <span>
        {label} {alias && <span class="faint">{alias}</span>}
      </span>
    </div>
  );
}

function headingLength(headings: Heading[]): number {
  const widths = headings.map(({ label, alias }) => textWidth(alias ? `${label} ${alias}` : label, FONT_SIZE, true));
  return Math.ceil(Math.min(LONGEST_HEADING, widths.reduce((most, width) => Math.max(most, width)) + HEADING_MARGIN));
}

export function Grid({ route, frame: { headings, longest } }: { route: FileRoute; frame: Frame }) {
  const { metric, side, peers } = route;
  const margin = useMemo(() => headingLength(headings), [headings]);
  const scroller = useRef<HTMLDivElement>(null);
  const view = useScrollWindow(scroller);
  const cellAt = useCells(route);
  const count = headings.length;
  const least = Math.ceil(textWidth(metric === "link" ? longest : "NODE", FONT_SIZE - 1)) + 3;
  const width = clamp(Math.floor((view.width - margin - SCROLLBAR) / count), least, Math.max(least, WIDEST_COLUMN));
  const rows = inView(view.top, view.height - margin, ROW_HEIGHT, count);
  const columns = inView(view.left, view.width - margin, width, count);
  const [chosenRow, chosenColumn] = [route.from, route.to].map((node) =>
    headings.findIndex((one) => one.node === node),
  );

  const choose = (row: number, column: number, replace = false): void =>
    go({ from: headings[row].node, to: headings[column].node }, { replace });
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    if (chosenRow < 0 || chosenColumn < 0) return;
    const [left, top] = [chosenColumn * width, chosenRow * ROW_HEIGHT];
    element.scrollLeft = clamp(element.scrollLeft, left + width + margin - element.clientWidth, left);
    element.scrollTop = clamp(element.scrollTop, top + ROW_HEIGHT + margin - element.clientHeight, top);
  }, [chosenRow, chosenColumn, width]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [row, column] = [chosenRow, chosenColumn].map((at, axis) =>
      clamp(Math.max(at, 0) + step[axis], 0, count - 1),
    );
    // A walk by keys is one step of the history.
    choose(row, column, chosenRow >= 0);
  };
  const onClick = ({ target }: MouseEvent): void => {
    const { row, column } = (target as HTMLElement).dataset;
    if (row && column) choose(Number(row), Number(column));
  };

  const drawCell = (row: number, column: number) => {
    const cell = cellAt(row, column);
    if (!cell) return null;
    const text = cellText(cell, metric);
    // No two runs of a benchmark agree.
    const isCompared = cell.other && metric !== "measured" && ![cell[metric], cell.other[metric]].includes(null);
    const hasChanged = isCompared && cell[metric] !== cell.other?.[metric];
    const change =
      hasChanged &&
      cell.other &&
      `${peers ? "on the other:" : side === "before" ? "becomes" : "was"} ${cellText(cell.other, metric)}`;
    const classes = [
      "cell",
      `heat-${cellHeat(cell, metric)}`,
      hasChanged && "changed",
      row === chosenRow && column === chosenColumn && "chosen",
    ];
    const meaning = cell.reasons?.[metric] ?? cellMeaning(cell, metric);
    return (
      <div
        key={`${row} ${column}`}
        class={classes.filter(Boolean).join(" ")}
        data-row={row}
        data-column={column}
        style={pixels({
          left: margin + column * width,
          top: margin + row * ROW_HEIGHT,
          width,
          height: ROW_HEIGHT,
        })}
        title={[`${nameOf(headings[row])} to ${nameOf(headings[column])}: ${text}`, meaning, change]
          .filter(Boolean)
          .join(", ")}
      >
        {text}
      </div>
    );
  };

  const cells = rows.flatMap((row) => columns.map((column) => drawCell(row, column)));

  return (
    <div
      ref={scroller}
      class="grid"
      aria-busy={cells.length === 0 || cells.includes(null)}
      role="application"
      aria-label={`Matrix of ${count} devices. Arrows choose a pair.`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that its label names
      tabIndex={0}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      <div class="cells" style={pixels({ width: margin + count * width, height: margin + count * ROW_HEIGHT })}>
        <div class="columns" style={pixels({ height: margin })}>
          <div class="corner" style={pixels({ width: margin, height: margin })} />
          {columns.map((column) => (
            <HeadingCell
              key={column}
              heading={headings[column]}
              isChosen={column === chosenColumn}
              style={pixels({ left: margin + column * width, width, height: margin })}
            />
          ))}
        </div>
        <div class="rows" style={pixels({ width: margin, height: count * ROW_HEIGHT })}>
          {rows.map((row) => (
            <HeadingCell
              key={row}
              heading={headings[row]}
              isChosen={row === chosenRow}
              style={pixels({ top: row * ROW_HEIGHT, width: margin, height: ROW_HEIGHT })}
            />
          ))}
        </div>
        {cells}
      </div>
    </div>
  );
}
