// The rules that need neither a baseline nor a policy.
import { runRules } from "../../core/check/index.js";
import { CORE_RULE_NAMES, RULES } from "../../core/check/rules.js";
import type { Machine } from "../../core/machine.js";
import { capitalized, listOf, located } from "../../core/words.js";
import type { Source } from "../../snapshot/snapshot.js";
import type { Draft, Results } from "./draft.js";

/** Whose devices each library is for. */
const LIBRARY_VENDORS = new Map([
  ["nvml", 0x10de],
  ["cuda", 0x10de],
  ["acl", 0x19e5],
  ["dcmi", 0x19e5],
]);
/** How the collector words a child that died. */
const DIED = /\b(crashed|exited with code|wrote over)\b/;
/** No device is visible to it, which a job's own variables or cgroup bring about. */
const SEES_NOTHING = /NO_DEVICE|no device|permission/i;

/** Whether the machine has accelerators that the vendor's library should answer for. */
function hasDrivenDevices({ nodes }: Machine, vendor: number): boolean {
  return nodes.some(
    ({ isAccelerator, vendorId, part: { driver } }) =>
      isAccelerator && vendorId === vendor && driver !== null && !/vfio|nouveau|stub/.test(driver ?? ""),
  );
}

/** A driver that nobody called has not been shown to answer. */
function isDriverUnasked(machine: Machine): boolean {
  const asked = machine.snapshot.sources.flatMap(({ kind, status }) =>
    status === "absent" ? [] : (LIBRARY_VENDORS.get(kind) ?? []),
  );
  return [...new Set(LIBRARY_VENDORS.values())].some(
    (vendor) => !asked.includes(vendor) && hasDrivenDevices(machine, vendor),
  );
}

function isFaulty({ kind, status, reason = "" }: Source, machine: Machine): boolean {
  if (status === "timeout" || (status === "failed" && DIED.test(reason))) return true;
  if (status !== "failed" || SEES_NOTHING.test(reason)) return false;
  const vendor = LIBRARY_VENDORS.get(kind);
  if (vendor === undefined) return kind === "sysfs" || kind === "cfgmgr";
  return hasDrivenDevices(machine, vendor);
}

export function sourceFaults(machine: Machine): string[] {
  return machine.snapshot.sources
    .filter((source) => isFaulty(source, machine))
    .map(
      ({ kind, status, reason }) =>
        `The source ${kind} ${status === "timeout" ? "hung" : "failed"}${reason ? `: ${reason}` : ""}`,
    );
}

function sourceResults(machine: Machine): Results {
  const drafts = sourceFaults(machine).map(
    (message): Draft => ({ rule: "driver-fault", severity: "error", message, nodes: [] }),
  );
  const { disagreements, nodes } = machine;
  if (disagreements.length > 0) {
    drafts.push({
      rule: "contradiction",
      severity: "warning",
      message: capitalized(
        listOf(
          disagreements.map(({ node, message }) => `${located(nodes[node])}: ${message}`),
          3,
        ),
      ),
      nodes: disagreements.map(({ node }) => nodes[node]),
      evidence: disagreements.map(() => ""),
    });
  }
  const ran: Results["ran"] = [];
  if (machine.readings.some(({ rank }) => rank === "kernel" || rank === "library")) ran.push("driver-fault");
  if (nodes.some((node) => node.isImportant && node.origins.length > 1)) ran.push("contradiction");
  const reason = `needs ${RULES["driver-fault"].needs}`;
  return { drafts, gaps: isDriverUnasked(machine) ? [{ rule: "driver-fault", reason }] : [], ran };
}

/** The rules that are about one vendor's devices, and what to call those. */
const ABOUT_NPUS = /^(npu|hccs)-/;
const ABOUT_GPUS = /^(nvlink|fabric-state|clique-split)$/;

export function standaloneResults(machine: Machine): Results {
  const { drafts, gaps, ran } = runRules(machine);
  const met = new Set([...ran, ...[...drafts, ...gaps].map(({ rule }) => rule)]);
  // With part of the machine out of sight, a rule that met nothing has not passed.
  const hasAccelerators = machine.nodes.some(({ isAccelerator }) => isAccelerator);
  for (const rule of machine.listsEverything ? [] : CORE_RULE_NAMES) {
    const isMoot = rule === "contradiction" || (hasAccelerators && (ABOUT_NPUS.test(rule) || ABOUT_GPUS.test(rule)));
    if (isMoot || met.has(rule)) continue;
    gaps.push({ rule, reason: "the evidence does not list the PCI bus, so there may be devices that it misses" });
  }
  const sources = sourceResults(machine);
  return { drafts: [...sources.drafts, ...drafts], gaps: [...gaps, ...sources.gaps], ran: [...sources.ran, ...ran] };
}
