import type { SelftestReport } from "../../snapshot/generated/selftest.js";
import { plural } from "../../wording/words.js";
import { page, paint, paragraph, type Terminal, table } from "./terminal.js";

const MOST_ROWS = 40;

function verdict({ result, disagreements }: SelftestReport): string {
  if (result === "agreed") return "Everything that was compared agrees.";
  if (result === "nothing-compared") return "Nothing could be compared: no tool listed a device.";
  const shown = disagreements.length > MOST_ROWS ? `, of which ${MOST_ROWS} are shown` : "";
  return `${plural(disagreements.length, "disagreement")}${shown}. Please send us the file that \`selftest -o FILE\` writes.`;
}

export function selftestText(report: SelftestReport, terminal: Terminal): string {
  const agreed = report.tools.map(({ tool, agreed }) => [
    tool,
    Object.entries(agreed)
      .map(([topic, count]) => `${topic} ${count}`)
      .join(", ") || "nothing",
  ]);
  const differing = report.disagreements
    .slice(0, MOST_ROWS)
    .map(({ tool, topic, subject, theirs, ours, sources }) => [
      tool,
      topic,
      subject,
      theirs,
      `${ours} (${sources.join(", ")})`,
    ]);
  return page([
    agreed.length > 0 && table(terminal, ["Tool", "Agreed"], agreed),
    differing.length > 0 && table(terminal, ["Tool", "Differs in", "For", "It says", "hopscope says"], differing),
    paragraph(terminal, verdict(report)).map((line) => paint(terminal, "bold", line)),
  ]);
}
