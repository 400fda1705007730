// CUDA's sample bandwidthTest: copies between the host and one GPU.

import type { Cite } from "../../model/citations.js";
import type { Facts, Measurement, Part } from "../../model/facts.js";
import { NVIDIA } from "../../model/vendors.js";
import { textModule } from "../text/module.js";
import type { Span } from "../text/spans.js";
import { cudaGpus, gpuId, keepSpans } from "./grid.js";

const START = /^\s*\[CUDA Bandwidth Test\]/i;
const DEVICE = /^\s*Device (\d{1,3}): *(\S.{0,79}?)\s*$/i;
const DIRECTION = /^\s*(Host|Device) to (Host|Device) Bandwidth, (\d+) Device/i;
const MEMORY = /^\s*(PINNED|PAGEABLE) Memory Transfers/i;
const UNIT = /Bandwidth\s*\(([GM])B\/s\)/i;
const ROW = /^\s*(\d{1,12})\s+(\d{1,9}\.\d+)\s*$/;
/** Smaller copies are held by latency. */
const LARGE_BYTES = 2 ** 24;

function find(lines: string[]): Span[] {
  let isInside = false;
  return lines.flatMap((line, at): Span[] => {
    isInside = START.test(line) || (isInside && !/^\s*Result = /i.test(line));
    return isInside && [START, DEVICE, DIRECTION, MEMORY, UNIT, ROW].some((shape) => shape.test(line))
      ? [[at, at]]
      : [];
  });
}

function read(text: string, cite?: Cite): Facts {
  const lines = text.split("\n");
  const listed = new Map<number, Pick<Part, "model">>();
  const measurements: Measurement[] = [];
  let [gpu, ends, perGigabyte]: [string?, Omit<Measurement, "gigabytes">?, number?] = [];
  for (const [at] of find(lines)) {
    const line = lines[at];
    const [, number, model] = DEVICE.exec(line) ?? [];
    const [, from, to, devices] = DIRECTION.exec(line.toLowerCase()) ?? [];
    const [, bytes, rate] = ROW.exec(line) ?? [];
    if (START.test(line)) gpu = ends = undefined;
    if (number) {
      gpu = gpuId(Number(number));
      listed.set(Number(number), { model });
      cite?.(gpu, ["model", "indices"], at + 1, line);
    }
    // With several devices the tool adds their figures up; pageable memory measures the host's own copy.
    if (from) ends = !gpu || from === to || devices !== "1" ? undefined : from === "host" ? { to: gpu } : { from: gpu };
    if (/PAGEABLE/i.test(line)) ends = undefined;
    if (UNIT.test(line)) perGigabyte = /MB/i.test(line) ? 1000 : 1;
    if (gpu && ends && perGigabyte && Number(bytes) >= LARGE_BYTES && Number(rate) > 0) {
      measurements.push({ ...ends, gigabytes: Number(rate) / perGigabyte });
      cite?.(gpu, ["Measured bandwidth"], at + 1, line);
    }
  }
  return {
    parts: cudaGpus(Math.max(-1, ...listed.keys()) + 1, listed).filter(({ model }) => model),
    lists: "some",
    filtered: true,
    measurements,
    notices: measurements.length > 0 ? [] : ["bandwidthTest has no large copy between pinned memory and one GPU"],
  };
}

export const bandwidthTest = textModule({
  kind: "bandwidth-test",
  title: "bandwidthTest",
  rank: "imported",
  traits: { vendor: NVIDIA },
  recognise: (text) => /\[CUDA Bandwidth Test\]/i.test(text) && find(text.split("\n")).length > 0,
  find,
  read,
  redact: (text, redactor) => keepSpans(text, find(text.split("\n")), redactor),
});
