import { savedName, useAnswer, worker } from "../client.js";
import { href, shownFile, subjectOf } from "../route.js";
import type { Findings as Report } from "../worker/reports.js";
import type { ViewProps } from "../workspace.js";
import { Awaited, Entry, Pairs, SaveButton } from "./parts.js";

export function FindingList({ findings, brief = false }: { findings: Report["findings"]; brief?: boolean }) {
  return (
    <ul class="entries findings">
      {findings.map(({ severity, rule, node, message, cost, remedy }) => (
        <Entry
          key={rule + message}
          severity={severity}
          title={rule}
          href={node === undefined ? undefined : href({ view: "device", node })}
        >
          <p class="message">{message}</p>
          {!brief && <p class="faint">{cost}</p>}
          {!brief && (
            <p>
              <em>Remedy:</em> {remedy}
            </p>
          )}
        </Entry>
      ))}
    </ul>
  );
}

export function Findings({ route }: ViewProps) {
  const subject = subjectOf(route);
  return (
    <Awaited answer={useAnswer(subject, () => worker.findings(subject))}>
      {({ findings, notChecked, passed, notApplicable }) => (
        <>
          {findings.length === 0 && (
            <h2>{passed.length > 0 ? "Nothing wrong in what could be checked" : "Nothing could be checked"}</h2>
          )}
          <FindingList findings={findings} />
          {notChecked.length > 0 && <h3>Not checked</h3>}
          <Pairs pairs={notChecked.map(({ rule, reason }) => [rule, reason])} />
          {passed.length > 0 && <h3>Passed</h3>}
          <p>{passed.join(", ")}</p>
          {notApplicable.length > 0 && <h3>Does not apply</h3>}
          <p class="faint">{notApplicable.join(", ")}</p>
          <SaveButton
            name={savedName(shownFile(route), "check.json")}
            content={() => worker.reportFile(subject, "check")}
          >
            Save JSON
          </SaveButton>
        </>
      )}
    </Awaited>
  );
}
