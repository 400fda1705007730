import { savedName, useAnswer, worker } from "../client.js";
import { go, href, NO_SELECTION, subjectOf } from "../route.js";
import type { Changes } from "../worker/reports.js";
import type { ViewProps } from "../workspace.js";
import { Picker } from "./header.js";
import { Awaited, Entry, SaveButton, Select, Toggle } from "./parts.js";

export function ChangeList({ changes }: { changes: Changes }) {
  return (
    <ul class="entries changes">
      {changes.map(({ severity, kind, message, node, side }) => (
        <Entry
          key={message}
          severity={severity}
          title={kind}
          href={node === undefined ? undefined : href({ ...NO_SELECTION, view: "device", node, side })}
        >
          <p class="message">{message}</p>
        </Entry>
      ))}
    </ul>
  );
}

export function Compare({ route, workspace }: ViewProps) {
  const { file, against, peers = false } = route;
  const subject = subjectOf(route);
  const answer = useAnswer(subject, () => worker.changes(subject));
  const others = workspace.files.filter(({ id }) => id !== file).map(({ id }): [string, string] => [id, id]);
  const compareWith = (other?: string): void => go({ ...NO_SELECTION, against: other || undefined, side: undefined });
  return (
    <>
      <div class="row">
        <Select
          label="Earlier file"
          value={against ?? ""}
          choices={[["", "Compare with…"], ...others]}
          onChoose={compareWith}
        />
        {against === undefined ? (
          <Picker onPick={async (inputs) => compareWith((await workspace.load(inputs))[0]?.id)}>
            Open an earlier file
          </Picker>
        ) : (
          <button type="button" onClick={() => go({ ...NO_SELECTION, file: against, against: file })}>
            Swap
          </button>
        )}
      </div>
      {against === undefined ? (
        <p class="faint">Choose an earlier snapshot of this machine, or one of a healthy machine of the same model.</p>
      ) : (
        <Awaited answer={answer}>
          {(changes) => (
            <>
              <p>
                From <strong>{against}</strong> to <strong>{file}</strong>
              </p>
              <Toggle checked={peers} onToggle={(checked) => go({ peers: checked })}>
                Different machines: pass over serials and bus numbers
              </Toggle>
              {changes.length === 0 && !answer.isPending && <h2>No changes</h2>}
              <ChangeList changes={changes} />
              <SaveButton name={savedName(file, "diff.json")} content={() => worker.reportFile(subject, "diff")}>
                Save JSON
              </SaveButton>
            </>
          )}
        </Awaited>
      )}
    </>
  );
}
