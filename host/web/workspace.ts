// The list of open files, and the messages and progress of opening them.
import { useState } from "preact/hooks";
import { beforeAndAfter } from "../snapshot/sequence.js";
import { worker } from "./client.js";
import { go, NO_SELECTION, type Route } from "./route.js";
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
  /** Opens what it can, and gives those that opened. */
  load(inputs: Input[]): Promise<OpenFile[]>;
  /** The same, and then shows them. */
  open(inputs: Input[]): Promise<void>;
  merge(ids: string[]): Promise<void>;
  close(id: string): void;
  fail(message: string): void;
  dismiss(): void;
}

export function firstRoute(files: OpenFile[]): Partial<Route> {
  const start = { ...NO_SELECTION, file: files[0].id, against: undefined, side: undefined, peers: false };
  const [before, after] = beforeAndAfter(files) ?? [];
  return after ? { ...start, file: after.id, against: before.id, view: "compare" } : { ...start, view: "overview" };
}

export function useWorkspace(): Workspace {
  const [files, setFiles] = useState<OpenFile[]>([]);
  const [failures, setFailures] = useState<string[]>([]);
  const [progress, setProgress] = useState<Progress>();
  const fail = (message: string): void => setFailures((earlier) => [...new Set([...earlier, message])]);

  async function load(inputs: Input[]): Promise<OpenFile[]> {
    const opened: OpenFile[] = [];
    for (const [done, input] of inputs.entries()) {
      setProgress({ text: `Reading ${input.name}`, done, total: inputs.length });
      const result = await worker.openFile(input);
      if ("failure" in result) fail(result.failure);
      else opened.push(result);
    }
    setProgress(undefined);
    setFiles((earlier) => [...earlier, ...opened]);
    return opened;
  }

  return {
    files,
    failures,
    progress,
    load,
    fail,
    dismiss: () => setFailures([]),
    async open(inputs) {
      setFailures([]);
      const opened = await load(inputs);
      if (opened.length > 0) go(firstRoute(opened));
    },
    async merge(ids) {
      try {
        const merged = await worker.mergeFiles(ids);
        setFiles((earlier) => [...earlier, merged]);
        go(firstRoute([merged]));
      } catch (error) {
        fail((error as Error).message);
      }
    },
    close(id) {
      const others = files.filter((file) => file.id !== id);
      setFiles(others);
      worker.closeFile(id);
      go(others.length > 0 ? firstRoute(others.slice(-1)) : { ...NO_SELECTION, file: undefined, against: undefined });
    },
  };
}
