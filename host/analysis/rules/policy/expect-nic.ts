import type { MachineNode } from "../../../core/machine.js";
import { nameAll } from "../../../wording/devices.js";
import { plural } from "../../../wording/words.js";
import { pairMatrices } from "../../matrix.js";
import { defineRule } from "../rule.js";
import { ANY_NIC, selectEndpoints } from "../selectors.js";
import { cannotTell, expecting, fail } from "./expectation.js";
/** For each device, the fewest switches to one of `nics` with no host bridge between: Infinity if none, null if unknown. */
export function switchesToNic(devices: MachineNode[], nics: MachineNode[]): (number | null)[] {
  const all = [...new Set([...devices, ...nics])];
  const { switches, pcie } = pairMatrices(devices[0].machine, all);
  const columns = nics.map((nic) => all.indexOf(nic));
  return devices.map((_, row) => {
    const near = columns.filter((column) => pcie[row][column] === "PIX" || pcie[row][column] === "PXB");
    const counts = near.map((column) => switches[row][column] ?? (pcie[row][column] === "PIX" ? 1 : Number.NaN));
    const fewest = Math.min(...counts.filter((count) => !Number.isNaN(count)));
    const isOpen =
      counts.some(Number.isNaN) ||
      columns.some((column) => pcie[row][column] === null && switches[row][column] === null);
    return fewest === Infinity && isOpen ? null : fewest;
  });
}

export const expectNicRule = defineRule({
  name: "expect-nic",
  scope: "policy",
  text: {
    finds: "With a policy: a device with no NIC within so many switches.",
    severity: "error",
    needs: "the switch count from each device to the NICs",
    cost: "Its network traffic takes a longer path.",
    remedy: "Look for a missing or misplaced NIC, or correct the policy.",
  },
  run: expecting("nic", (devices, { withinSwitches, devices: selector = ANY_NIC }, out, machine) => {
    const counts = switchesToNic(devices, selectEndpoints(machine, selector));
    const far = devices.filter((_, at) => (counts[at] ?? 0) > withinSwitches);
    cannotTell(
      out,
      devices.filter((_, at) => counts[at] === null),
      "the switch count to a NIC",
    );
    if (far.length > 0)
      fail(out, `${nameAll(far)}: no NIC within ${plural(withinSwitches, "switch", "switches")}`, far);
  }),
});
