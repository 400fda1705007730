import { useState } from "preact/hooks";
import type { FleetGroup, FleetReport } from "../../api/index.js";
import { groupBy } from "../../model/collections.js";
import { fleetSummary, plural } from "../../wording/words.js";
import type { Workspace } from "../workspace.js";
import { Entry, Notices, SaveButton, Sign } from "./parts.js";

/** Past these, the search box finds the rest. */
const MOST_HOSTS = 18;
const MOST_ROWS = 100;
const MOST_CHANGES = 4;

interface Scope {
  report: FleetReport;
  /** The hosts that the search box lets through. */
  matching(hosts: string[]): string[];
  show(host: string): void;
}

function More({ count, what }: { count: number; what: string }) {
  return count > 0 ? (
    <span class="faint">
      and {count} more {what}
    </span>
  ) : null;
}

function Hosts({ hosts, scope }: { hosts: string[]; scope: Scope }) {
  const matching = scope.matching(hosts);
  return (
    <div class="hosts">
      {matching.slice(0, MOST_HOSTS).map((host) => (
        <button key={host} type="button" onClick={() => scope.show(host)}>
          {host}
        </button>
      ))}
      <More count={matching.length - MOST_HOSTS} what="hosts" />
    </div>
  );
}

function Outliers({ scope }: { scope: Scope }) {
  const { outliers, ties, fabricFindings } = scope.report;
  const matching = outliers.filter(({ host }) => scope.matching([host]).length > 0);
  return (
    <section class="outliers">
      <h3>Outliers</h3>
      {outliers.length + ties.length === 0 && <p>Every node is like the others of its model.</p>}
      <ul>
        {matching.slice(0, MOST_ROWS).map(({ host, severity, changes }) => (
          <li key={host}>
            <button type="button" class="entry" onClick={() => scope.show(host)}>
              <Sign severity={severity} />
              <span>
                <strong>{host}</strong>
                {changes.slice(0, MOST_CHANGES).map(({ message }) => (
                  <span key={message} class="message">
                    {message}
                  </span>
                ))}
                <More count={changes.length - MOST_CHANGES} what="differences" />
              </span>
            </button>
          </li>
        ))}
        {ties.map(({ fingerprints, changes }) => (
          <Entry
            key={fingerprints.join()}
            severity="warning"
            title={`A tie between ${fingerprints.length} groups of one model: none is the majority`}
          >
            {changes.slice(0, MOST_CHANGES).map(({ message }) => (
              <p key={message}>{message}</p>
            ))}
          </Entry>
        ))}
      </ul>
      <More count={matching.length - MOST_ROWS} what="outliers" />
      {fabricFindings.length > 0 && <h3>Fabric findings</h3>}
      <ul class="fabric-findings">
        {fabricFindings.slice(0, MOST_ROWS).map(({ severity, rule, message, hosts }) => (
          <Entry key={message} severity={severity} title={rule}>
            <p class="message">{message}</p>
            <Hosts hosts={hosts} scope={scope} />
          </Entry>
        ))}
      </ul>
      <More count={fabricFindings.length - MOST_ROWS} what="findings" />
    </section>
  );
}

interface Card {
  title: string;
  lines: string[];
  hosts: string[];
}

function Cards({ title, cards, scope }: { title: string; cards: Card[]; scope: Scope }) {
  const matching = cards.filter(({ hosts }) => scope.matching(hosts).length > 0);
  if (matching.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {matching.slice(0, MOST_ROWS).map((card) => (
        <article key={`${card.title} ${card.lines} ${card.hosts[0]}`} class="card">
          <strong>{card.title}</strong>
          {card.lines.map((line) => (
            <p key={line} class="faint">
              {line}
            </p>
          ))}
          <Hosts hosts={card.hosts} scope={scope} />
        </article>
      ))}
      <More count={matching.length - MOST_ROWS} what={title.toLowerCase()} />
    </section>
  );
}

function groupCard({ hosts, model, standing, summary }: FleetGroup): Card {
  const note = { majority: "", tie: " (in a tie)", outlier: " (unlike its majority)" }[standing];
  return { title: `${plural(hosts.length, "node")}, ${model ?? "model not known"}${note}`, lines: [summary], hosts };
}

/** Cliques of several types mostly have the same members, and are then one domain. */
function domainCards({ cliques, superPods }: FleetReport): Card[] {
  const domains = groupBy(cliques, ({ cluster, devices, hosts }) => `${cluster} ${devices} ${hosts}`);
  return [
    ...[...domains.values()].map((alike) => {
      const [{ cluster, devices, hosts }] = alike;
      const lines = [`Cluster ${cluster}`, alike.map(({ type, id }) => `${type} clique ${id}`).join(", ")];
      return { title: `NVLink: ${plural(devices, "GPU")} on ${plural(hosts.length, "node")}`, lines, hosts };
    }),
    ...superPods.map(({ id, devices, servers, hosts }) => ({
      title: `SuperPoD ${id}: ${plural(devices, "NPU")} in ${plural(servers.length, "server")}`,
      lines: [],
      hosts,
    })),
  ];
}

export function FleetView({ report, workspace }: { report: FleetReport; workspace: Workspace }) {
  const [text, setText] = useState("");
  const wanted = text.trim().toLowerCase();
  const scope: Scope = {
    report,
    show: workspace.showNode,
    matching: (hosts) => hosts.filter((host) => host.toLowerCase().includes(wanted)),
  };
  const { groups, unreadable, notices } = report;
  return (
    <main class="fleet panel">
      <div class="row">
        <h2>{fleetSummary(report)}</h2>
        <span class="faint">Choose a host to see it against its majority.</span>
        <span class="spacer" />
        <input
          type="search"
          aria-label="Find a host"
          placeholder="Find a host"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <SaveButton name="fleet.json" content={async () => `${JSON.stringify(report, null, 2)}\n`}>
          Save JSON
        </SaveButton>
      </div>
      <div>
        <Outliers scope={scope} />
        {unreadable.length > 0 && <h3>Unreadable</h3>}
        <ul class="unreadable">
          {unreadable.slice(0, MOST_ROWS).map(({ file, reason }) => (
            <Entry key={file} severity="error" title={file}>
              <p>{reason}</p>
            </Entry>
          ))}
        </ul>
        <More count={unreadable.length - MOST_ROWS} what="files" />
        <Notices notices={notices} />
        <Cards title="Fabric domains" cards={domainCards(report)} scope={scope} />
      </div>
      <div>
        <Cards title="Groups" cards={groups.map(groupCard)} scope={scope} />
      </div>
    </main>
  );
}
