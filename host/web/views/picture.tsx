import { useLayoutEffect, useState } from "preact/hooks";
import { savedName, useAnswer, worker } from "../client.js";
import { type FileRoute, go, NO_SELECTION, shownFile, subjectOf } from "../route.js";
import type { PictureRequest } from "../worker/picture.js";
import { READABLE_SCALE } from "./pan-zoom.js";
import { Toggle } from "./parts.js";
import { Search } from "./search.js";
import { Viewport } from "./viewport.js";

/** So that dragging a window's edge does not redraw the picture at each pixel. */
const ROOM_STEP = 10;

/** How wide a picture may be and still be read without panning sideways. Undefined until the page is laid out. */
function useRoom(view: string): number | undefined {
  const [room, setRoom] = useState<number>();
  useLayoutEffect(() => {
    const measure = (): void => {
      const width = document.querySelector(".stage")?.clientWidth || innerWidth;
      setRoom(Math.ceil(width / READABLE_SCALE / ROOM_STEP) * ROOM_STEP);
    };
    measure();
    addEventListener("resize", measure);
    return () => removeEventListener("resize", measure);
  }, [view]);
  return room;
}

function openBox({ dataset: { node, gone } }: SVGElement): void {
  if (node === undefined) go({ ...NO_SELECTION, view: "device", node: Number(gone), side: "before" });
  else go({ view: "device", node: Number(node) });
}

export function PicturePane({ route }: { route: FileRoute }) {
  const { view, all, node, from, to } = route;
  const room = useRoom(view);
  const request: PictureRequest = {
    ...subjectOf(route),
    all,
    room,
    findings: view === "findings" || view === "overview",
    ...(view === "matrix" ? { from, to } : { node }),
  };
  return (
    <Viewport
      answer={useAnswer(request, () => (room ? worker.picture(request) : undefined))}
      of={`${route.file} ${all} ${room}`}
      boxes="[data-node], [data-gone]"
      onChoose={openBox}
      saved={{
        name: savedName(shownFile(route), "picture.svg"),
        content: (theme) => worker.pictureFile(request, theme),
      }}
    >
      <Search route={route} />
      <Toggle checked={all} onToggle={(checked) => go({ all: checked })}>
        All functions
      </Toggle>
    </Viewport>
  );
}
