// What `fleet` finds.
import type { FleetGroup, FleetReport } from "../../api/index.js";
import { groupBy } from "../../model/collections.js";
import { hostlist } from "../../model/hostlist.js";
import { plural } from "../../wording/words.js";
import { type Answer, worker } from "../client.js";
import { LANDING } from "../focus.js";
import type { FleetAnswer } from "../worker/fleet-views.js";
import type { Workspace } from "../workspace.js";
import { Awaited, Entry, Notices, Pairs, Prose, Remedy, Section, Sign, Some } from "./parts.js";

const MOST_HOSTS = 18;
export const MOST_ROWS = 100;
const MOST_CHANGES = 4;

export const hostFilter =
  (text: string) =>
  (host: string): boolean =>
    host.toLowerCase().includes(text.trim().toLowerCase());

interface Scope {
  /** Whether the filter lets it through. */
  isWanted(host: string): boolean;
  /** A finding may also name a file that cannot be read, or a host that only the network knows. */
  hasSnapshot(host: string): boolean;
  show(host: string): void;
}

function Hosts({ hosts, scope }: { hosts: string[]; scope: Scope }) {
  return (
    <div class="hosts">
      <Some of={hosts.filter((host) => scope.hasSnapshot(host) && scope.isWanted(host))} most={MOST_HOSTS} what="hosts">
        {(host) => (
          <button key={host} type="button" onClick={() => scope.show(host)}>
            {host}
          </button>
        )}
      </Some>
    </div>
  );
}

function Finding({ finding, scope }: { finding: FleetAnswer["findings"][number]; scope: Scope }) {
  const { severity, rule, text, cost, remedy, hosts, cases } = finding;
  const own = cases.filter(({ host }) => scope.isWanted(host));
  return (
    <Entry severity={severity} title={rule}>
      <p class="message">
        <Prose text={text} />
      </p>
      <Remedy cost={cost} remedy={remedy} />
      <Hosts hosts={hosts} scope={scope} />
      {cases.some(({ message }) => message !== finding.message) && (
        <details>
          <summary>On each host</summary>
          <Some of={own} most={MOST_HOSTS} what="hosts">
            {({ host, message }) => (
              <p key={host + message}>
                <strong>{host}</strong> {message}
              </p>
            )}
          </Some>
        </details>
      )}
    </Entry>
  );
}

function Outliers({ outliers, scope }: Pick<FleetReport, "outliers"> & { scope: Scope }) {
  const wanted = outliers.filter(({ host }) => scope.isWanted(host));
  return (
    <Section title="Outliers" items={wanted}>
      <div class="outliers">
        <Some of={wanted} most={MOST_ROWS} what="outliers">
          {({ host, severity, changes }) => (
            <button key={host} type="button" class="entry" onClick={() => scope.show(host)}>
              <Sign severity={severity} />
              <span>
                <strong>{host}</strong>
                {changes.slice(0, MOST_CHANGES).map(({ message }) => (
                  <span key={message} class="message">
                    {message}
                  </span>
                ))}
                {changes.length > MOST_CHANGES && <span class="faint">and {changes.length - MOST_CHANGES} more</span>}
              </span>
            </button>
          )}
        </Some>
      </div>
    </Section>
  );
}

interface Card {
  title: string;
  lines: string[];
  hosts: string[];
}

function Cards({ title, cards, scope }: { title: string; cards: Card[]; scope: Scope }) {
  const wanted = cards.filter(({ hosts }) => hosts.some(scope.isWanted));
  return (
    <Section title={title} items={wanted}>
      <Some of={wanted} most={MOST_ROWS} what={title.toLowerCase()}>
        {(card) => (
          <article key={`${card.title} ${card.lines} ${card.hosts[0]}`} class="card">
            <strong>{card.title}</strong>
            {card.lines.map((line) => (
              <p key={line} class="faint">
                {line}
              </p>
            ))}
            <Hosts hosts={card.hosts} scope={scope} />
          </article>
        )}
      </Some>
    </Section>
  );
}

function groupCard({ hosts, model, standing, summary }: FleetGroup): Card {
  const note = { majority: "", tie: " (in a tie)", outlier: " (unlike its majority)" }[standing];
  return { title: `${plural(hosts.length, "node")}, ${model ?? "model not known"}${note}`, lines: [summary], hosts };
}

/** Cliques of several types mostly have the same members, and are then one domain. */
function domainCards({ cliques, superPods }: FleetAnswer): Card[] {
  const domains = groupBy(cliques, ({ cluster, devices, hosts }) => `${cluster} ${devices} ${hosts}`);
  return [
    ...[...domains.values()].map((alike) => {
      const [{ cluster, devices, hosts }] = alike;
      const lines = [`Cluster ${cluster}`, alike.map(({ type, id }) => `${type} clique ${id}`).join(", ")];
      return { title: `NVLink: ${plural(devices, "GPU")} on ${plural(hosts.length, "node")}`, lines, hosts };
    }),
    ...superPods.map(({ id, devices, servers, hosts }) => ({
      title: `SuperPoD ${id}: ${plural(devices, "NPU")} in ${plural(servers.length, "server")}`,
      lines:
        servers.length > MOST_HOSTS
          ? []
          : [servers.map(({ id, hosts }) => `server ${id}: ${hostlist(hosts)}`).join("; ")],
      hosts,
    })),
  ];
}

function Report({ report, filter, workspace }: { report: FleetAnswer; filter: string; workspace: Workspace }) {
  const { verdict, groups, outliers, notChecked, waived, notices } = report;
  const known = new Set(groups.flatMap(({ hosts }) => hosts));
  const scope: Scope = {
    isWanted: hostFilter(filter),
    hasSnapshot: (host) => known.has(host),
    show: (host) => workspace.act(() => worker.openNode(host)),
  };
  const findings = report.findings.filter(({ hosts }) => !filter.trim() || hosts.some(scope.isWanted));
  const nested = workspace.fleet?.nested;
  const asides = [
    nested && `${plural(nested, "file")} in folders within this one: read only for History`,
    filter.trim() &&
      `only hosts with "${filter.trim()}" in their names are listed: ${[...known].filter(scope.isWanted).length} of ${known.size}`,
  ];
  return (
    <>
      <h2>{verdict}</h2>
      <Notices
        notices={[...notices, ...asides.filter((aside) => typeof aside === "string" && aside !== "")] as string[]}
      />
      <div class="halves">
        <div>
          <Section title="Findings" items={findings}>
            <ul class="entries findings">
              <Some of={findings} most={MOST_ROWS} what="findings">
                {(finding) => <Finding key={finding.rule + finding.text} finding={finding} scope={scope} />}
              </Some>
            </ul>
          </Section>
          <Cards title="Fabric domains" cards={domainCards(report)} scope={scope} />
          <Section title="Waived" items={waived}>
            <Pairs pairs={waived.map(({ rule, reason, hosts }) => [rule, `on ${hostlist(hosts)} (${reason})`])} />
          </Section>
          <Section title="Not checked" items={notChecked}>
            <Pairs
              pairs={notChecked.map(({ rule, nodes, reason }) => [
                rule,
                `on ${plural(nodes, "node")}, such as: ${reason}`,
              ])}
            />
          </Section>
        </div>
        <div>
          <Outliers outliers={outliers} scope={scope} />
          <Cards title="Groups" cards={groups.map(groupCard)} scope={scope} />
        </div>
      </div>
    </>
  );
}

export function Fleet({ answer, ...rest }: { answer: Answer<FleetAnswer>; filter: string; workspace: Workspace }) {
  return (
    <div class="fleet panel" {...LANDING}>
      <Awaited answer={answer}>{(report) => <Report report={report} {...rest} />}</Awaited>
    </div>
  );
}
