import type { Part } from "./facts.js";
import type { Machine } from "./machine.js";
import { Table } from "./table.js";
import { isInPod, isRealCluster } from "./vendor-fields.js";
import { beginJob, core, sendMachine, sendTable } from "./wasm.js";

/** Whether it is in a cluster or pod and works there, as bits. Which one it is in differs between peers. */
function fabricState({ fabric, npu }: Part): number | undefined {
  if (npu) return Number(isInPod(npu) ?? false);
  if (!fabric) return undefined;
  const { cluster = "", state = 0, status = 0, healthMask = 0, healthSummary = 0 } = fabric;
  const works = core().isFabricRegistered(state, status) && !core().isFabricUnhealthy(healthMask, healthSummary);
  return Number(isRealCluster(cluster)) | (works ? 2 : 0);
}

const NO_DRIVER = 0x100;

/** Equal for machines of one shape. Fingerprints compare only within one release. */
export function fingerprint(machine: Machine): string {
  const states = new Table(1, machine.nodes.length);
  for (const node of machine.nodes) {
    const isUnbound = node.part.driver === null && node.isImportant;
    states.set(0, node.index, isUnbound ? NO_DRIVER : fabricState(node.part));
  }
  const hash = beginJob().fingerprint(sendMachine(machine.tables), sendTable(states));
  return BigInt.asUintN(64, BigInt(hash)).toString(16).padStart(16, "0");
}
