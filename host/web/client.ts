// The page's side of the worker.
import { wrap } from "comlink";
import { useLayoutEffect, useState } from "preact/hooks";
import { fromBase64 } from "./base64.js";
import type { WorkerApi } from "./worker/index.js";

/** The text of one of the page's data blocks. */
export const embedded = (id: string): string => document.getElementById(id)?.textContent ?? "";

// Packed, since a browser reads the whole file before it shows a report's first picture.
const packed = new Blob([fromBase64(embedded("worker")) as BlobPart]).stream();
const script = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();

export const thread = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
export const worker = wrap<WorkerApi>(thread);

export interface Answer<T> {
  /** While a new question is out, still the answer to the last one. */
  value?: T;
  error?: string;
  isPending: boolean;
}

/** Asks again whenever `question`, taken as JSON, changes. */
export function useAnswer<T>(question: unknown, ask: () => Promise<T> | undefined): Answer<T> {
  const key = JSON.stringify(question);
  const [answer, setAnswer] = useState<{ key?: string; value?: T; error?: string }>({});
  useLayoutEffect(() => {
    let isCurrent = true;
    Promise.resolve(ask()).then(
      (value) => isCurrent && setAnswer({ key, value }),
      (error: Error) => isCurrent && setAnswer({ key, error: error.message }),
    );
    return () => {
      isCurrent = false;
    };
  }, [key]);
  return { ...answer, isPending: answer.key !== key };
}

export async function save(name: string, content: Promise<string>): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([await content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** `node01.json` and `matrix.json` give `node01-matrix.json`. */
export function savedName(file: string, ending: string): string {
  return `${file.replace(/^.*\//, "").replace(/(\.(jsonl?|txt|xml|tar|gz|bz2|xz))+$/, "")}-${ending}`;
}
