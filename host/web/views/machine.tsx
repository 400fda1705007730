// One machine: its picture, and beside it the chosen view.
import { useAnswer, worker } from "../client.js";
import { type FileRoute, go, href, NO_SELECTION, subjectOf, type View } from "../route.js";
import type { ViewProps } from "../workspace.js";
import { Compare } from "./compare.js";
import { Device } from "./device.js";
import { Findings } from "./findings.js";
import { Matrix } from "./matrix.js";
import { Overview } from "./overview.js";
import { Segments } from "./parts.js";
import { Path } from "./path.js";
import { PicturePane } from "./picture.js";

const PANELS = { overview: Overview, device: Device, matrix: Matrix, findings: Findings, compare: Compare };

function Tabs({ route }: { route: FileRoute }) {
  const subject = subjectOf(route);
  const findings = useAnswer(subject, () => worker.findings(subject)).value?.findings;
  const changes = useAnswer(subject, () => worker.changes(subject)).value;
  const tabs: [View, string, { severity: string }[]?][] = [
    ["overview", "Overview"],
    ["device", "Device"],
    ["matrix", "Matrix"],
    ["findings", "Findings", findings],
    ["compare", "Compare", changes],
  ];
  return (
    <nav class="tabs" aria-label="Views">
      {tabs.map(([view, title, entries = []]) => (
        <a key={view} href={href({ view })} aria-current={view === route.view ? "page" : undefined}>
          {title}
          {entries.length > 0 && <span class={`count ${entries[0].severity}`}>{entries.length}</span>}
        </a>
      ))}
    </nav>
  );
}

export function MachineView({ route, workspace }: ViewProps) {
  const view = route.view === "fleet" ? "overview" : route.view;
  const Panel = PANELS[view];
  const [before, after] = route.peers ? ["Peer", "This node"] : ["Before", "After"];
  return (
    <main class={`machine ${view}-view`}>
      <div class="stage">
        <PicturePane route={route}>
          {route.against !== undefined && (
            <Segments
              label="Side shown"
              value={route.side ?? "after"}
              choices={[
                ["before", before],
                ["after", after],
              ]}
              onChoose={(side) => go({ ...NO_SELECTION, side })}
            />
          )}
        </PicturePane>
        {view === "matrix" && <Path route={route} />}
      </div>
      <aside>
        <Tabs route={route} />
        <div class="panel" key={view}>
          <Panel route={route} workspace={workspace} />
        </div>
      </aside>
    </main>
  );
}
