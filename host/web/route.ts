// What the page shows is in its address, so that back, forward and reload work.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Subject } from "./worker/files.js";

export const VIEWS = ["overview", "device", "matrix", "findings", "compare", "fleet"] as const;
export const METRICS = ["link", "pcie", "switches", "bandwidth"] as const;
const DEVICE_SETS = ["default", "accelerators", "all"] as const;

export type View = (typeof VIEWS)[number];
export type Metric = (typeof METRICS)[number];

export interface Route extends Partial<Subject> {
  view: View;
  node?: number;
  from?: number;
  to?: number;
  metric: Metric;
  devices: (typeof DEVICE_SETS)[number];
  all: boolean;
}

/** A route with a file that is open. */
export type FileRoute = Route & Subject;

const DEFAULTS: Partial<Route> = {
  view: "overview",
  metric: "link",
  devices: "default",
  all: false,
  side: "after",
  peers: false,
};

/** Node numbers mean nothing in another file. */
export const NO_SELECTION = { node: undefined, from: undefined, to: undefined };

function currentRoute(): Route {
  const query = new URLSearchParams(location.hash.slice(1));
  const oneOf = <T extends string>(key: string, choices: readonly T[]): T =>
    choices.find((one) => one === query.get(key)) ?? choices[0];
  const number = (key: string): number | undefined =>
    /^\d+$/.test(query.get(key) ?? "") ? Number(query.get(key)) : undefined;
  return {
    file: query.get("file") ?? undefined,
    against: query.get("against") ?? undefined,
    side: oneOf("side", ["after", "before"] as const),
    peers: query.has("peers"),
    view: oneOf("view", VIEWS),
    node: number("node"),
    from: number("from"),
    to: number("to"),
    metric: oneOf("metric", METRICS),
    devices: oneOf("devices", DEVICE_SETS),
    all: query.has("all"),
  };
}

export function href(changes: Partial<Route>): string {
  const entries = Object.entries({ ...currentRoute(), ...changes });
  const telling = entries.filter(([key, value]) => value !== undefined && value !== DEFAULTS[key as keyof Route]);
  return `#${new URLSearchParams(telling.map(([key, value]) => [key, String(value)]))}`;
}

export function go(changes: Partial<Route>, { replace = false } = {}): void {
  if (replace) location.replace(href(changes));
  else location.hash = href(changes);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

export function subjectOf({ file, against, side, peers }: FileRoute): Subject {
  return against === undefined ? { file } : { file, against, side, peers };
}

export function shownFile({ file, against, side }: Subject): string {
  return against !== undefined && side === "before" ? against : file;
}
