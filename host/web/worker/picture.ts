import { type Mark, type PathKeys, Picture, type Theme } from "../../render/picture/index.js";
import { changeMarks, findingMarks, missingDevices } from "../../render/picture/marks.js";
import { comparisonOf, findingsOf, type Subject, shownMachine } from "./files.js";

export interface PictureRequest extends Subject {
  all: boolean;
  /** Marks findings even while two files are compared. */
  findings: boolean;
  node?: number;
  from?: number;
  to?: number;
}

export interface PictureView extends PathKeys {
  svg: string;
  selected?: string;
}

export function marksOf(subject: Subject, findings = false): Mark[] {
  const [machine, comparison] = [shownMachine(subject), comparisonOf(subject)];
  return comparison && !findings
    ? changeMarks(machine, comparison.report.changes, subject.side ?? "after")
    : findingMarks(machine, findingsOf(machine).findings);
}

function draw(request: PictureRequest): Picture {
  const { all, node, from, to, side, findings } = request;
  const comparison = comparisonOf(request);
  return new Picture(shownMachine(request), {
    all,
    reveal: [node, from, to].filter((index) => index !== undefined),
    marks: marksOf(request, findings),
    ghosts:
      comparison && !findings && side !== "before" ? missingDevices(comparison.before, comparison.report.changes) : [],
  });
}

export function picture(request: PictureRequest): PictureView {
  const drawn = draw(request);
  const [from, to] = [request.from, request.to].map((index) => shownMachine(request).nodes[index ?? -1]);
  return {
    svg: drawn.toSvg(),
    selected: drawn.keyOf(request.node ?? -1),
    ...(from && to ? drawn.pathKeys(from, to) : { lit: [], narrowest: [] }),
  };
}

export function pictureFile(request: PictureRequest, theme: Theme): string {
  return draw(request).toSvg(theme);
}
