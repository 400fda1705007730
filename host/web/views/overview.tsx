import { savedName, useAnswer, worker } from "../client.js";
import { href, shownFile, subjectOf } from "../route.js";
import type { ViewProps } from "../workspace.js";
import { FindingList } from "./findings.js";
import { Awaited, Notices, Pairs, SaveButton, Select } from "./parts.js";

const MOST_FINDINGS = 3;

export function Overview({ route, workspace }: ViewProps) {
  const subject = subjectOf(route);
  const file = shownFile(route);
  const answer = useAnswer(subject, () => Promise.all([worker.overview(subject), worker.findings(subject)]));
  const others = workspace.files.filter(({ id }) => id !== file).map(({ id }): [string, string] => [id, id]);
  return (
    <Awaited answer={answer}>
      {([machine, { findings, passed, notChecked }]) => (
        <>
          <h2>{machine.host ?? file}</h2>
          <p class="faint">{[machine.model, machine.time].filter(Boolean).join(" · ")}</p>
          <ul class="inventory">
            {machine.inventory.map(({ count, noun, name, node }) => (
              <li key={node}>
                <a href={href({ view: "device", node })}>
                  {count} × {noun}
                </a>{" "}
                {name}
              </li>
            ))}
          </ul>
          <h3>Health</h3>
          <FindingList findings={findings.slice(0, MOST_FINDINGS)} brief />
          <p>
            <a href={href({ view: "findings" })}>
              Findings: {findings.length}. Rules passed: {passed.length}. Not checked: {notChecked.length}.
            </a>
          </p>
          {machine.notices.length > 0 && <h3>Keep in mind</h3>}
          <Notices notices={machine.notices} />
          <h3>Sources</h3>
          <Pairs
            pairs={machine.sources.map(({ kind, status, reason, origin }) => [kind, `${status}: ${reason ?? origin}`])}
          />
          {machine.attributes.length > 0 && <h3>System</h3>}
          <Pairs
            pairs={machine.attributes.map(({ name, value, unit, note }) => [
              name,
              value === null ? note : `${value} ${unit ?? ""}`,
            ])}
          />
          <div class="row">
            <SaveButton name={savedName(file, "snapshot.json")} content={() => worker.reportFile(subject, "import")}>
              Save snapshot
            </SaveButton>
            {others.length > 0 && (
              <Select
                label="Merge with"
                value=""
                choices={[["", "Merge with…"], ...others]}
                onChoose={(other) => workspace.merge([file, other])}
              />
            )}
          </div>
        </>
      )}
    </Awaited>
  );
}
