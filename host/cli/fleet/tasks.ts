// The work that every thread does: each takes the next task that none has taken.

import type { DiffOptions } from "../../analysis/diff/index.js";
import type { HostDiff } from "../../analysis/fleet/diff.js";

import { diffHost } from "../../analysis/fleet/diff.js";
import { type DigestOptions, digest, type NodeDigest } from "../../analysis/fleet/digest.js";
import { toUnreadable, type Unreadable } from "../../analysis/fleet/index.js";
import { type Location, load } from "./inputs.js";

/** One snapshot to digest, or two to diff. */
export type Task = [Location] | [Location, Location];
export type Result = NodeDigest | HostDiff | Unreadable;

export interface Work {
  tasks: Task[];
  options: DiffOptions & DigestOptions;
  /** Shared between the threads: the number of the next task. */
  next: Int32Array;
}

const BATCH = 32;

function perform([first, second]: Task, options: Work["options"]): Result {
  try {
    return second
      ? diffHost(load(first), load(second), options)
      : digest(load(first), first.name, options.policy, options);
  } catch (error) {
    return toUnreadable((second ?? first).name, error);
  }
}

/** Batches of results, each with the number of its first task. */
export function* takeBatches({ tasks, options, next }: Work): Generator<[first: number, results: Result[]]> {
  for (let first = Atomics.add(next, 0, BATCH); first < tasks.length; first = Atomics.add(next, 0, BATCH)) {
    yield [first, tasks.slice(first, first + BATCH).map((task) => perform(task, options))];
  }
}
