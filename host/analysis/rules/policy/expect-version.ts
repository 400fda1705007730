import type { MachineNode } from "../../../core/machine.js";
import { groupBy } from "../../../model/collections.js";
import type { WantedVersion } from "../../../snapshot/generated/policy.js";
import type { MachineRule, Outcomes } from "../rule.js";
import { defineRule } from "../rule.js";
import type { VersionTopic } from "../versions.js";
import {
  biosOf,
  describeWanted,
  driverVersionOf,
  firmwareOf,
  kernelOf,
  satisfies,
  VERSION_TITLES,
} from "../versions.js";
import { expecting } from "./expectation.js";

function hold(
  out: Outcomes,
  topic: VersionTopic,
  seen: string | undefined,
  wanted: WantedVersion,
  nodes: MachineNode[],
): void {
  const [title, expected] = [VERSION_TITLES[topic], describeWanted(wanted)];
  if (seen === undefined)
    for (const node of nodes.length > 0 ? nodes : [undefined]) out.unchecked(node, `the ${title} version is not known`);
  else if (satisfies(seen, wanted)) out.fine();
  else {
    const say = (who: string): string =>
      `${nodes.length > 0 ? `${who}: ` : "the "}${title} is ${seen}; expected ${expected}`;
    out.fault({ severity: "error", nodes, expected, seen, alike: `${topic} ${seen}`, say });
  }
}

const ofDevices = (
  topic: "firmware" | "driver",
  read: (node: MachineNode) => string | undefined,
): NonNullable<MachineRule["run"]> =>
  expecting(topic, (devices, wanted, out) => {
    for (const [seen, nodes] of groupBy(devices, read)) hold(out, topic, seen, wanted, nodes);
  });

export const expectVersionRule = defineRule({
  name: "expect-version",
  scope: "policy",
  text: {
    finds: "With a policy: firmware, a driver, a BIOS or a kernel of another version than it expects.",
    severity: "error",
    needs: "the version (sysfs with the driver loaded, or the vendor's library)",
    cost: "The node runs what was not tested, or missed an update.",
    remedy: "Install the expected version and reboot, or correct the policy.",
  },
  run(subject, out) {
    ofDevices("firmware", firmwareOf)(subject, out);
    ofDevices("driver", driverVersionOf)(subject, out);
    const { bios, kernel } = subject.policy.system ?? {};
    if (bios) hold(out, "bios", biosOf(subject.machine), bios, []);
    if (kernel) hold(out, "kernel", kernelOf(subject.machine), kernel, []);
  },
});
