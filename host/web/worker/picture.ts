import { type Mark, Picture, type Theme } from "../../render/picture/index.js";
import { lightPath } from "../../render/picture/light.js";
import { changeMarks, findingMarks, missingDevices } from "../../render/picture/marks.js";
import { comparisonOf, findingsOf, type Subject, shownMachine } from "./files.js";

export interface PictureRequest extends Subject {
  all: boolean;
  /** Marks findings even while two files are compared. */
  findings: boolean;
  node?: number;
  from?: number;
  to?: number;
  /** The width that the picture may have. */
  room?: number;
}

export interface PictureView {
  svg: string;
  selected?: string;
}

export function marksOf(subject: Subject, findings = false): Mark[] {
  const [machine, comparison] = [shownMachine(subject), comparisonOf(subject)];
  return comparison && !findings
    ? changeMarks(machine, comparison.report.changes, subject.side ?? "after")
    : findingMarks(machine, findingsOf(machine).findings);
}

function draw(request: PictureRequest, theme?: Theme): PictureView {
  const { all, node, from, to, side, findings, peers, room } = request;
  const [machine, comparison] = [shownMachine(request), comparisonOf(request)];
  const showsMissing = comparison && !findings && side !== "before";
  const marks = marksOf(request, findings);
  const [a, b, chosen] = [from, to, node].map((index) => machine.nodes[index ?? -1]);
  const whole = new Picture(machine, {
    all,
    room,
    marks,
    reveal: [a, b, chosen].flatMap((one) => one?.index ?? []),
    ghosts: showsMissing ? missingDevices(comparison.before, comparison.report.changes, peers) : [],
  });
  // Where the machine does not fit, the two ends of a path would lie far apart.
  const drawn =
    a && b && whole.isCramped && !all ? new Picture(machine, { room, marks, only: [a.index, b.index] }) : whole;
  const svg = drawn.toSvg(theme);
  return { svg: a && b ? lightPath(svg, drawn.pathKeys(a, b)) : svg, selected: drawn.keyOf(node ?? -1) };
}

export const picture = (request: PictureRequest): PictureView => draw(request);

/** Whole, however narrow the window is. */
export const pictureFile = (request: PictureRequest, theme: Theme): string =>
  draw({ ...request, room: undefined }, theme).svg;
