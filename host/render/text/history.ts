import { groupBy } from "../../model/collections.js";
import type { HistoryEvent, HistoryReport } from "../../snapshot/generated/history.js";
import { plural } from "../../wording/words.js";
import { severityLine, tally } from "./diff.js";
import type { Terminal } from "./terminal.js";
import { page, paint, paragraph } from "./terminal.js";

/** `2026-12-22 09:00`, in UTC. */
const minuteOf = (time: string): string => new Date(time).toISOString().slice(0, 16).replace("T", " ");

function eventLines(
  terminal: Terminal,
  { time, since, until, rule, severity, message, flaps }: HistoryEvent,
  width: number,
): string[] {
  const span = `${since ? "" : "by "}${minuteOf(time)} ${until ? `to ${minuteOf(until)}` : "and still"}${flaps ? ", flaps" : ""}`;
  return severityLine(terminal, severity, rule, `${span}: ${message}`, width);
}

export function historyText({ hosts, events, unreadable }: HistoryReport, terminal: Terminal): string {
  const width = events.reduce((most, { rule }) => Math.max(most, rule.length), 0);
  const byHost = groupBy(events, ({ host }) => host);
  const lasting = events.filter(({ until }) => until === null);
  const snapshots = hosts.reduce((sum, host) => sum + host.snapshots, 0);
  const totals =
    events.length === 0
      ? "no events"
      : `${plural(events.length, "event")} on ${plural(byHost.size, "host")}; ${lasting.length > 0 ? `still there: ${tally(lasting)}` : "none lasts"}`;
  return page([
    ...[...byHost].map(([host, own]) => [
      ...paragraph(terminal, host).map((line) => paint(terminal, "bold", line)),
      ...own.flatMap((event) => eventLines(terminal, event, width)),
    ]),
    unreadable.flatMap(({ file, reason }) => severityLine(terminal, "error", "unreadable", `${file}: ${reason}`)),
    paragraph(
      terminal,
      `${plural(snapshots, "snapshot")} of ${plural(hosts.length, "host")}: ${totals}. Times are UTC.`,
    ),
  ]);
}
