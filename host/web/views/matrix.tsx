import { wordMeaning } from "../../wording/link-words.js";
import { savedName, useAnswer, worker } from "../client.js";
import { go, shownFile, subjectOf } from "../route.js";
import type { ViewProps } from "../workspace.js";
import { LEGENDS } from "./heat.js";
import { Grid } from "./matrix-grid.js";
import { SaveButton, Segments, Select } from "./parts.js";

export function Matrix({ route }: ViewProps) {
  const [subject, { metric, devices }] = [subjectOf(route), route];
  const {
    value: headings,
    error,
    isPending,
  } = useAnswer([subject, devices], () => worker.matrixHeadings(subject, devices));
  return (
    <div class="matrix">
      <div class="row">
        <Segments
          label="Value shown"
          value={metric}
          choices={[
            ["link", "Link"],
            ["pcie", "Class"],
            ["switches", "Switches"],
            ["bandwidth", "GB/s"],
          ]}
          onChoose={(chosen) => go({ metric: chosen })}
        />
        <Select
          label="Devices"
          value={devices}
          choices={[
            ["default", "Accelerators and NICs"],
            ["accelerators", "Accelerators"],
            ["all", "All functions"],
          ]}
          onChoose={(chosen) => go({ devices: chosen })}
        />
        <span class="spacer" />
        <SaveButton
          name={savedName(shownFile(route), "matrix.json")}
          content={() => worker.reportFile(subject, "matrix", devices)}
        >
          Save JSON
        </SaveButton>
      </div>
      {error && <p role="alert">{error}</p>}
      {isPending && <progress aria-label="Working" />}
      {!isPending && headings?.length === 0 && <p class="faint">This file lists no such devices.</p>}
      {!isPending && headings && headings.length > 0 && <Grid route={route} headings={headings} />}
      <ul class="legend" aria-label="Legend">
        {LEGENDS[metric].map((title, heat) => (
          <li key={title} title={wordMeaning(title)}>
            <span class={`swatch heat-${heat}`} />
            {title}
          </li>
        ))}
        <li>
          <span class="swatch heat-unknown" />? not known
        </li>
        {route.against !== undefined && (
          <li>
            <span class="swatch changed" />
            changed
          </li>
        )}
      </ul>
    </div>
  );
}
