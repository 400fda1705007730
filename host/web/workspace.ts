// The list of open files, and the messages and progress of opening them.

import { proxy } from "comlink";
import { useState } from "preact/hooks";
import { beforeAndAfter } from "../analysis/join/sequence.js";
import type { FleetReport } from "../api/index.js";
import { distinct } from "../model/collections.js";
import { worker } from "./client.js";

import { type FileRoute, go, NO_SELECTION, type Route } from "./route.js";
import type { Input, OpenFile } from "./worker/files.js";

export interface Progress {
  text: string;
  done: number;
  total: number;
}

export interface Workspace {
  files: OpenFile[];
  failures: string[];
  progress?: Progress;
  /** Of the last folder, or of the open files if none has been read. */
  fleet?: FleetReport;
  /** Opens what it can, and gives those that opened. */
  load(inputs: Input[]): Promise<OpenFile[]>;
  /** The same, and then shows them. Many files, or JSON Lines, open as a fleet. */
  open(inputs: Input[]): Promise<void>;
  openFleet(inputs: Input[] | Promise<Input[]>): Promise<void>;
  showFleet(): Promise<void>;
  /** Shows a node of the fleet against a peer. */
  showNode(host: string): Promise<void>;
  merge(ids: string[]): Promise<void>;
  close(id: string): void;
  fail(message: string): void;
  dismiss(): void;
}

export interface ViewProps {
  route: FileRoute;
  workspace: Workspace;
}

/** More files than this at once are a fleet. */
const MOST_FILES = 12;

export function firstRoute(files: OpenFile[]): Partial<Route> {
  const start = { ...NO_SELECTION, file: files[0].id, against: undefined, side: undefined, peers: false };
  const [before, after] = beforeAndAfter(files) ?? [];
  return after ? { ...start, file: after.id, against: before.id, view: "compare" } : { ...start, view: "overview" };
}

export function useWorkspace(): Workspace {
  const [files, setFiles] = useState<OpenFile[]>([]);
  const [failures, setFailures] = useState<string[]>([]);
  const [progress, setProgress] = useState<Progress>();
  const fail = (message: string): void => setFailures((earlier) => distinct([...earlier, message]));

  const [fleet, setFleet] = useState<{ report: FleetReport; isFolder: boolean }>();
  const add = (opened: OpenFile[]): void =>
    setFiles((earlier) => [...earlier, ...opened.filter(({ id }) => !earlier.some((file) => file.id === id))]);
  const attempt = (action: () => Promise<void>): Promise<void> =>
    action()
      .catch((error: Error) => fail(error.message))
      .finally(() => setProgress(undefined));

  const openFleet = (inputs: Input[] | Promise<Input[]>): Promise<void> =>
    attempt(async () => {
      let isReading = true;
      // Progress comes by a channel of its own, so its last word may follow the answer.
      const tell = (done: number, total: number): unknown =>
        isReading && setProgress({ text: "Reading the fleet", done, total });
      setFailures([]);
      tell(0, 0);
      const report = await worker.readFleet(await inputs, proxy(tell)).finally(() => {
        isReading = false;
      });
      setFleet({ report, isFolder: true });
      go({ view: "fleet" });
    });

  async function load(inputs: Input[]): Promise<OpenFile[]> {
    const opened: OpenFile[] = [];
    for (const [done, input] of inputs.entries()) {
      setProgress({ text: `Reading ${input.name}`, done, total: inputs.length });
      const result = await worker.openFile(input);
      if ("failure" in result) fail(result.failure);
      else opened.push(result);
    }
    setProgress(undefined);
    add(opened);
    return opened;
  }

  return {
    files,
    failures,
    progress,
    load,
    fail,
    dismiss: () => setFailures([]),
    fleet: fleet?.report,
    openFleet,
    showFleet: () =>
      attempt(async () => {
        if (!fleet?.isFolder) setFleet({ report: await worker.fleetOfFiles(files), isFolder: false });
        go({ view: "fleet" });
      }),
    showNode: (host) =>
      attempt(async () => {
        const opened = await worker.openNode(host);
        const [node, peer] = opened;
        add(opened);
        go({ ...firstRoute([node]), ...(peer && { against: peer.id, peers: true, view: "compare" }) });
      }),
    async open(inputs) {
      if (inputs.length > MOST_FILES || (await worker.holdsFleet(inputs))) return openFleet(inputs);
      setFailures([]);
      const opened = await load(inputs);
      if (opened.length > 0) go(firstRoute(opened));
    },
    merge: (ids) =>
      attempt(async () => {
        const merged = await worker.mergeFiles(ids);
        add([merged]);
        go(firstRoute([merged]));
      }),
    close(id) {
      const others = files.filter((file) => file.id !== id);
      setFiles(others);
      worker.closeFile(id);
      go(others.length > 0 ? firstRoute(others.slice(-1)) : { ...NO_SELECTION, file: undefined, against: undefined });
    },
  };
}
