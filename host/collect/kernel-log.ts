import { closeSync, constants, openSync, readSync } from "node:fs";
import { groupBy } from "../model/collections.js";
import { COLLECTED, findLines } from "../sources/kernel-log/lines.js";
import type { Outcome, Send } from "./protocol.js";

export const KERNEL_LOG = "/dev/kmsg";
/** Of each thing that is said: a sick link can say it a million times. */
const MOST_REPEATS = 20;
/** A read gives one record, and none is longer. */
const RECORD_BYTES = 16_384;
const NOT_OURS = ["EPERM", "EACCES", "ENOENT", "ENXIO", "ENODEV", "EINVAL"];

function readRecords(descriptor: number): string {
  const buffer = Buffer.allocUnsafe(RECORD_BYTES);
  for (let text = ""; ; ) {
    try {
      const length = readSync(descriptor, buffer);
      if (length === 0) return text;
      text += buffer.toString("utf8", 0, length);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EAGAIN") return text;
      // EPIPE says that the next record was overwritten; reading goes on with the oldest.
      if (code !== "EPIPE") throw error;
    }
  }
}

/** The kernel's own records as dmesg prints them. Programs can write there too, under a priority above 7. */
function asDmesg(records: string): string {
  return Array.from(records.matchAll(/^[0-7],\d+,(\d+),[^;\n]*;(.*)/gm), ([, microseconds, message]) => {
    const seconds = microseconds.padStart(7, "0").replace(/\d{6}$/, ".$&");
    return `[${seconds.padStart(12)}] ${message.replaceAll("\\x0a", "\n")}\n`;
  }).join("");
}

/** In a child: the lines about devices, and no others. Reading does not clear the log. */
export function askKernelLog(send: Send, path = KERNEL_LOG): Outcome {
  let text: string;
  try {
    const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    text = asDmesg(readRecords(descriptor));
    closeSync(descriptor);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!NOT_OURS.includes(code as string)) throw error;
    return { status: "absent", reason: `${path}: ${code} (it needs root on the host)` };
  }
  // A container may have /dev/null there, and no kernel has said nothing.
  if (text === "") return { status: "absent", reason: `${path} is empty` };
  const kept = [...groupBy(findLines(text), ({ gist }) => gist).values()].flatMap((lines) =>
    lines.slice(-MOST_REPEATS),
  );
  const lines = kept.sort((a, b) => a.start - b.start).map(({ start, end }) => text.slice(start, end));
  send({ text: `${[COLLECTED, ...lines].join("\n")}\n` });
  return { status: "ok" };
}
