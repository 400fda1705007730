// What `history` finds, as a timeline for each host.
import { minuteOf } from "../../wording/units.js";
import { plural } from "../../wording/words.js";
import { useAnswer, worker } from "../client.js";
import { LANDING } from "../focus.js";
import type { HostHistory } from "../worker/fleet-views.js";
import type { Workspace } from "../workspace.js";
import { hostFilter, MOST_ROWS } from "./fleet.js";
import { Awaited, Faults, Notices, Sign, Some } from "./parts.js";

/** More would run into each other. */
const MOST_TICKS = 200;

function Timeline({ history: { host, times, events }, workspace }: { history: HostHistory; workspace: Workspace }) {
  const [first, last] = [times[0], times[times.length - 1]];
  const length = Date.parse(last) - Date.parse(first) || 1;
  const at = (time: string): number => (100 * (Date.parse(time) - Date.parse(first))) / length;
  const stretch = (from: string, to: string) => ({ left: `${at(from)}%`, width: `${at(to) - at(from)}%` });
  const show = (time: string): unknown => workspace.act(() => worker.openMoment(host, time));
  const step = Math.ceil(times.length / MOST_TICKS);
  return (
    <article class="card timeline" aria-label={host}>
      <div class="moment">
        <p>
          <button type="button" onClick={() => show(last)}>
            {host}
          </button>{" "}
          <span class="faint">
            {plural(times.length, "snapshot")}, {plural(events.length, "event")}
          </span>
        </p>
        <div>
          <div class="dates faint">
            <span>{minuteOf(first)}</span>
            {last !== first && <span>{minuteOf(last)}</span>}
          </div>
          <div class="track">
            {times.map(
              (time, number) =>
                number % step === 0 && (
                  <span key={time} class="tick" title={minuteOf(time)} style={{ left: `${at(time)}%` }} />
                ),
            )}
          </div>
        </div>
      </div>
      <Some of={events} most={MOST_ROWS} what="events">
        {({ severity, rule, span, message, time, since, until }) => (
          <button key={span + message} type="button" class="entry moment" onClick={() => show(time)}>
            <span>
              <Sign severity={severity} /> <strong>{rule}</strong> <span class="faint when">{span}</span>
              <span class="message">{message}</span>
            </span>
            <span class="track">
              {since && <span class={`stretch maybe ${severity}`} style={stretch(since, time)} />}
              <span class={`stretch ${severity}${until ? "" : " lasts"}`} style={stretch(time, until ?? last)} />
            </span>
          </button>
        )}
      </Some>
    </article>
  );
}

export function History({ filter, workspace }: { filter: string; workspace: Workspace }) {
  const isWanted = hostFilter(filter);
  return (
    <div class="history panel" {...LANDING}>
      <Awaited answer={useAnswer("history", () => worker.history().finally(workspace.finish))}>
        {({ verdict, hosts, unreadable, notices }) => (
          <>
            <h2>{verdict}</h2>
            <p class="faint">
              Times are UTC. Each tick is a snapshot. A bar runs from the first that shows a fault to the first that
              does not; the fault began somewhere in the dashes before it. Choose one to see what changed.
            </p>
            <Notices notices={notices} />
            <Some of={hosts.filter(({ host }) => isWanted(host))} most={MOST_ROWS} what="hosts">
              {(history) => <Timeline key={history.host} history={history} workspace={workspace} />}
            </Some>
            <Some of={unreadable} most={MOST_ROWS} what="files">
              {({ file, reason }) => (
                <Faults
                  key={file}
                  faults={[{ severity: "error", rule: "unreadable", message: `${file}: ${reason}` }]}
                />
              )}
            </Some>
          </>
        )}
      </Awaited>
    </div>
  );
}
