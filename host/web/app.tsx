import { useLayoutEffect, useState } from "preact/hooks";
import { thread } from "./client.js";
import { droppedFolder, reportInputs, transferredInputs } from "./inputs.js";
import { type FileRoute, go, type Route, useRoute } from "./route.js";
import { FleetView } from "./views/fleet.js";
import { Header } from "./views/header.js";
import { MachineView } from "./views/machine.js";
import { Welcome } from "./views/welcome.js";
import { firstRoute, useWorkspace, type Workspace } from "./workspace.js";

function useDropAndPaste(workspace: Workspace): boolean {
  const [isOver, setIsOver] = useState(false);
  useLayoutEffect(() => {
    const stop = new AbortController();
    const on = <Name extends keyof WindowEventMap>(name: Name, handle: (event: WindowEventMap[Name]) => void): void =>
      addEventListener(name, handle, { signal: stop.signal });
    on("dragover", (event) => {
      event.preventDefault();
      setIsOver(true);
    });
    on("dragleave", (event) => event.relatedTarget || setIsOver(false));
    on("drop", (event) => {
      event.preventDefault();
      setIsOver(false);
      const data = event.dataTransfer as DataTransfer;
      const folder = droppedFolder(data);
      if (folder) workspace.openFleet(folder);
      else workspace.open(transferredInputs(data));
    });
    on("paste", (event) => {
      if (event.clipboardData && !(event.target instanceof HTMLInputElement && event.target.type === "search")) {
        workspace.open(transferredInputs(event.clipboardData));
      }
    });
    return () => stop.abort();
  }, []);
  return isOver;
}

/** Opens the snapshots inside the page. True until they are read. */
function useReport(workspace: Workspace, route: Route): boolean {
  const [inputs] = useState(reportInputs);
  const [isLoading, setIsLoading] = useState(inputs.length > 0);
  useLayoutEffect(() => {
    if (!isLoading) return;
    workspace.load(inputs).then((opened) => {
      if (opened.length > 0 && !opened.some(({ id }) => id === route.file)) go(firstRoute(opened), { replace: true });
      if (opened.length === 0) document.getElementById("preview")?.remove();
      setIsLoading(false);
    });
  }, []);
  return isLoading;
}

function Messages({ workspace: { failures, progress, dismiss } }: { workspace: Workspace }) {
  return (
    <>
      {progress && (
        <div class="progress" role="status">
          <progress value={progress.total > 1 ? progress.done : undefined} max={progress.total} />
          {progress.text}
          {progress.total > 1 && ` (${progress.done + 1} of ${progress.total})`}
        </div>
      )}
      {failures.length > 0 && (
        <div class="failures" role="alert">
          <ul>
            {failures.map((failure) => (
              <li key={failure}>{failure}</li>
            ))}
          </ul>
          <button type="button" onClick={dismiss}>
            Dismiss
          </button>
        </div>
      )}
    </>
  );
}

export function App() {
  const workspace = useWorkspace();
  const wanted = useRoute();
  const isDropping = useDropAndPaste(workspace);
  const isLoading = useReport(workspace, wanted);
  useLayoutEffect(() => {
    thread.onerror = ({ message }) =>
      workspace.fail(`The analyzer cannot run in this browser (${message ?? "its worker did not start"})`);
  }, []);
  const isOpen = (id?: string): boolean => workspace.files.some((file) => file.id === id);
  const route = { ...wanted, against: isOpen(wanted.against) ? wanted.against : undefined };
  useLayoutEffect(() => {
    document.title = isOpen(route.file) ? `${route.file} · hopscope` : "hopscope";
  });
  return (
    <div class={isDropping ? "app dropping" : "app"}>
      <Header workspace={workspace} route={route} />
      <Messages workspace={workspace} />
      {route.view === "fleet" && workspace.fleet ? (
        <FleetView report={workspace.fleet} workspace={workspace} />
      ) : isOpen(route.file) ? (
        <MachineView workspace={workspace} route={route as FileRoute} />
      ) : (
        !isLoading && <Welcome workspace={workspace} />
      )}
    </div>
  );
}
