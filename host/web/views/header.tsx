import { useRef } from "preact/hooks";
import type { Theme } from "../../render/picture/index.js";
import { plural } from "../../wording/words.js";
import { fileInputs } from "../inputs.js";
import { go, NO_SELECTION, type Route } from "../route.js";
import type { Input } from "../worker/files.js";
import type { Workspace } from "../workspace.js";
import { Select } from "./parts.js";

export function currentTheme(): Theme {
  const chosen = document.documentElement.dataset.theme as Theme | undefined;
  return chosen ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
}

function toggleTheme(): void {
  document.documentElement.dataset.theme = currentTheme() === "dark" ? "light" : "dark";
}

interface PickerProps {
  onPick(inputs: Input[]): void;
  folder?: boolean;
  children: string;
}

export function Picker({ onPick, folder = false, children }: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  const pick = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    onPick(fileInputs(currentTarget.files ?? []));
    // So that the same file can be picked again.
    currentTarget.value = "";
  };
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        {children}
      </button>
      <input ref={input} type="file" multiple hidden onChange={pick} {...(folder && { webkitdirectory: true })} />
    </>
  );
}

export function Header({ workspace, route }: { workspace: Workspace; route: Route }) {
  const { files } = workspace;
  const current = route.view === "fleet" && workspace.fleet ? undefined : files.find(({ id }) => id === route.file);
  const choices = files.map(({ id, host }): [string, string] => [
    id,
    host && !id.includes(host) ? `${id} · ${host}` : id,
  ]);
  return (
    <header>
      <h1>
        <a href="#home">hopscope</a>
      </h1>
      {files.length > 0 && (
        <Select
          label="File"
          value={current?.id ?? ""}
          choices={current ? choices : [["", `${plural(files.length, "file")} open…`], ...choices]}
          onChoose={(file) =>
            go({
              ...NO_SELECTION,
              file,
              against: undefined,
              side: undefined,
              view: route.view === "fleet" ? "overview" : route.view,
            })
          }
        />
      )}
      {current && (
        <button type="button" onClick={() => workspace.close(current.id)}>
          Close
        </button>
      )}
      <Picker onPick={workspace.open}>Open files</Picker>
      <Picker folder onPick={workspace.openFleet}>
        Open folder
      </Picker>
      {(workspace.fleet || files.length > 1) && (
        <button type="button" onClick={workspace.showFleet}>
          Fleet
        </button>
      )}
      <span class="spacer" />
      <span class="faint">Offline: nothing leaves this page</span>
      <button type="button" onClick={toggleTheme}>
        Light or dark
      </button>
    </header>
  );
}
