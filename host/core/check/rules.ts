// Every rule that `check` can report, as its users read about it. docs/rules.md is made from this.
import type { Rule } from "../../../assembly/layout-check.js";

export interface RuleText {
  /** What it looks for. */
  finds: string;
  severity: string;
  /** What it takes to tell; the reason given when that is lacking. */
  needs?: string;
  /** Healthy machines that look alike, and that it passes. */
  spares?: string;
  cost: string;
  remedy: string;
}

const BOTH_ENDS = "the trained link and the most that both of its ends can do (sysfs, or lspci -vvv as root)";

/** Keyed by name, in the order of the core's `Rule`. */
const CORE_RULES = {
  "link-width": {
    finds: "A PCIe link with fewer lanes than both of its ends have.",
    severity: "error; warning on an idle GPU, a drive or a fabric's management link",
    needs: BOTH_ENDS,
    spares:
      "A card in a narrower slot, links inside a card or switch chip, virtual functions, integrated devices, and GPUs whose data rides C2C or NVLink to the CPU.",
    cost: "Copies over this link are slower in proportion to the lanes lost.",
    remedy: "Reseat the card, riser or cable. If the slot is wired with fewer lanes by design, waive this in a policy.",
  },
  "link-speed": {
    finds: "A PCIe link at a lower speed than both of its ends can do.",
    severity: "error; warning on a drive or a fabric's management link",
    needs: BOTH_ENDS,
    spares: "An idle accelerator, which lowers its speed to save power: it is listed as not checked.",
    cost: "Each generation lost halves the link's bandwidth.",
    remedy: "Check that the firmware does not cap the slot's speed, then reseat the card, riser or cable.",
  },
  bottleneck: {
    finds: "A healthy link that carries less than one accelerator or NIC below it can send.",
    severity: "warning",
    needs: "the speed and width of every link above the device",
    spares:
      "An uplink that several devices share, if it is as fast as each; guests; GPUs whose data rides C2C or NVLink to the CPU.",
    cost: "Copies to and from host memory are held to the slower link.",
    remedy: "Move the card or the switch to a faster slot, or undo the slot's bifurcation.",
  },
  acs: {
    finds: "ACS redirect on a switch port that accelerators and RDMA NICs would cross to reach each other.",
    severity: "warning",
    needs: "the ACS registers of the switch ports (collect as root)",
    spares:
      "Guests, hosts that pass devices through, Grace with ConnectX-8, root ports, and ports between GPUs that have a fabric.",
    cost: "Peer-to-peer and GPUDirect traffic detours through the root complex, which slows it or hangs it.",
    remedy: "Turn ACS off in the firmware, or at each boot with `setpci -s ADDRESS ECAP_ACS+0x6.w=0000`.",
  },
  iommu: {
    finds: "An IOMMU that translates the DMA of accelerators that have peers.",
    severity: "warning",
    needs: "the IOMMU group's type (sysfs on Linux 5.11 or later)",
    spares: "The same platforms as `acs`, GPUs whose data rides C2C, and a lone GPU beside integrated graphics.",
    cost: "Peer-to-peer copies over PCIe may fail or slow down.",
    remedy: "Boot with `iommu=pt` (`iommu.passthrough=1` on Arm).",
  },
  "device-lost": {
    finds: "A device that is still listed but does not answer.",
    severity: "error",
    needs: "config space, or the vendor's library",
    spares: "A suspended device, and a GPU that a cgroup hides.",
    cost: "Jobs that are given this device fail.",
    remedy: "Read the kernel log, check power and cooling, reseat the card and power-cycle the node.",
  },
  "no-driver": {
    finds: "An accelerator, NIC, NVMe drive or NVSwitch with no driver bound.",
    severity: "error for a compute GPU, an NPU, or a device whose siblings have one; else warning",
    needs: "each device's driver (sysfs, or lspci -k)",
    spares: "Devices bound to `vfio-pci`, virtual functions, and a management controller's display.",
    cost: "Nothing can use the device.",
    remedy: "Load the driver, and read the kernel log for why its probe failed.",
  },
  "not-listed": {
    finds: "A GPU or NPU that is on the bus, but that its vendor's library does not list.",
    severity: "error",
    needs: "both the bus and the vendor's whole list (collect outside containers, with no *_VISIBLE_DEVICES set)",
    spares: "Devices that a container or cgroup hides, or that another driver holds.",
    cost: "Jobs see fewer devices than the node has.",
    remedy: "Read the kernel log for the driver's error, then reset the device or reboot.",
  },
  nvlink: {
    finds: "A GPU with fewer NVLinks up than others of its model; beside NVSwitches, any link that is down.",
    severity: "error; warning for a card with none beside bridged pairs, or when every GPU lacks the same few",
    needs: "NVLink counts (NVML, nvidia-smi topo -m, or hwloc built with NVML)",
    spares:
      "GPUs with no NVLink, unbridged cards, bridges that use only some links, the A800 and H800, and GPUs in MIG mode.",
    cost: "Every collective that includes this GPU runs at its pace.",
    remedy: "Reset the GPU and restart Fabric Manager; reseat the bridge or the module if the links stay down.",
  },
  "npu-health": {
    finds: "An NPU whose driver reports an alarm.",
    severity: "error; warning for a minor alarm",
    needs: "DCMI's health of each NPU",
    cost: "Jobs on this NPU may fail or slow down.",
    remedy: "Read the error codes with `npu-smi info -t health -i CARD`.",
  },
  "npu-network": {
    finds: "An NPU whose own network port fails its probe.",
    severity: "error; warning when no NPU's port passes",
    needs: "a settled result of DCMI's network probe",
    spares: "Ports that are starting or being given an address.",
    cost: "Collectives across nodes stall or time out.",
    remedy: "Check the cable and switch port, and that `hccn_tool` has set a probe address.",
  },
  "npu-link": {
    finds: "An NPU with fewer or lesser fabric links than others of its model.",
    severity: "error; warning in a paste, or among pairs of chips",
    needs: "the link of every pair of NPUs (ACL with all devices visible, or npu-smi info -t topo)",
    spares: "PCIe cards, which have no HCCS, and boards that are joined to each other by PCIe alone.",
    cost: "Collectives that include this NPU fall back to a slower link.",
    remedy: "Read `npu-smi info -t hccs`, then reseat the module or call the vendor.",
  },
  "hccs-lanes": {
    finds: "Nothing: it is always listed as not checked where there is HCCS.",
    severity: "none",
    needs: "HCCS lane health, which ACL and DCMI do not give (read npu-smi info -t hccs)",
    cost: "An HCCS link that has lost lanes slows collectives.",
    remedy: "Read `npu-smi info -t hccs`.",
  },
  "fabric-state": {
    finds: "A GPU whose fabric registration has not finished, has failed, or is unhealthy.",
    severity: "error",
    needs: "NVML's fabric state",
    spares: "GPUs that report no fabric, and health fields of 2, which means false.",
    cost: "CUDA does not start on the GPU, or NVLink runs slower.",
    remedy: "Restart Fabric Manager and read its log. Just after boot, check again in a minute.",
  },
  "clique-split": {
    finds: "GPUs of one node in different fabric clusters or cliques.",
    severity: "error",
    needs: "cliques from CUDA or NVML",
    spares: "GPUs whose cluster UUID is all zeros.",
    cost: "These GPUs cannot reach the others over NVLink.",
    remedy: "Check the rack's NVLink partitions, then reset the GPUs so that they register again.",
  },
  "rdma-port": {
    finds:
      "An RDMA port that is down, or slower than others of its role (the same port of the same model, network and nearness to accelerators). With a baseline, also one that was up or faster.",
    severity: "error when most of its role are better, or it was in this machine's baseline; else warning",
    needs: "the state of each RDMA port (sysfs, with the driver loaded)",
    spares: "Uncabled second ports, management NICs, and the functions that manage NVSwitches.",
    cost: "Collectives across nodes stall, or run at this port's pace.",
    remedy: "Check the cable, the transceiver, the switch port and the subnet manager.",
  },
  numa: {
    finds: "An accelerator or RDMA NIC with no NUMA node, where several nodes have CPUs.",
    severity: "warning",
    needs: "the machine's NUMA nodes and each device's (sysfs or hwloc)",
    spares: "Machines with one node of CPUs, however many have only memory.",
    cost: "Jobs cannot be bound to the CPUs and memory near the device.",
    remedy: "Update the firmware, or write the node to the device's `numa_node` file at boot.",
  },
  "near-nic": {
    finds: "An accelerator with no RDMA NIC as near as most others of its model have.",
    severity: "warning",
    needs: "the path from each accelerator to the NICs",
    spares: "Machines where at most half of the accelerators have a near NIC.",
    cost: "Its network traffic crosses the root complex and shares another accelerator's NIC.",
    remedy: "Look for a missing or misplaced NIC in the slots beside it.",
  },
  "pcie-errors": {
    finds: "Uncorrected PCIe errors since boot; with a baseline from the same boot, any error count that rises.",
    severity: "error if fatal or rising; else warning",
    needs: "AER counters (sysfs, where the firmware leaves AER to the kernel)",
    spares: "A steady count of corrected errors.",
    cost: "A marginal link slows transfers, and may drop the device.",
    remedy: "Reseat the card, riser or cable, and watch whether the count rises.",
  },
  contradiction: {
    finds:
      "Sources that disagree on a device's ids, NUMA node or presence, or on whether a path crosses a host bridge.",
    severity: "warning",
    needs: "two sources that describe the same devices",
    spares: "Tools that differ only on PIX or PXB, or among PHB, NODE and SYS, as healthy ones do.",
    cost: "A library that believes the wrong one picks slow paths.",
    remedy: "Check that all files come from one boot of one machine, and that no stale topology file is in use.",
  },
} satisfies Record<string, RuleText>;

const BASELINE = "a baseline, and evidence that covers what it holds";

const OTHER_RULES = {
  "driver-fault": {
    finds: "A source that hung or crashed, or a vendor's library that failed although its devices are there.",
    severity: "error",
    needs: "a live collection that can load the vendor's library",
    spares: "A library that is absent, or installed on a node that has none of its devices.",
    cost: "Jobs will meet the same hang or crash, and other rules lack this source's evidence.",
    remedy: "Read the kernel log, then reload the driver or reboot.",
  },
  missing: {
    finds: "With a baseline: a device or switch that is gone.",
    severity: "error",
    needs: BASELINE,
    cost: "Jobs see fewer devices than the node should have.",
    remedy: "Check power and seating, and read the kernel log.",
  },
  added: {
    finds: "With a baseline: a new device.",
    severity: "warning",
    cost: "Indices and interface names may have shifted.",
    remedy: "If this was meant, save a new baseline.",
  },
  moved: {
    finds: "With a baseline: a device in another place.",
    severity: "error",
    cost: "Its paths differ from those that jobs and topology files assume.",
    remedy: "Put the card back, or save a new baseline.",
  },
  replaced: {
    finds: "With a baseline: another part in the same place.",
    severity: "warning",
    spares: "Other serials, when the baseline is of another host.",
    cost: "Its firmware and settings may differ from its siblings'.",
    remedy: "If this was meant, save a new baseline.",
  },
  fabric: {
    finds: "With a baseline: lost fabric links, or another clique or SuperPoD id.",
    severity: "error for what was lost; else warning",
    cost: "Collectives take slower paths, or reach other peers than before.",
    remedy: "Check the fabric's manager and cables.",
  },
  attribute: {
    finds: "With a baseline: another firmware, driver, mode or size, or ACS turned off.",
    severity: "warning",
    cost: "The device may behave unlike its peers.",
    remedy: "If this was meant, save a new baseline.",
  },
  "expect-count": {
    finds: "With a policy: another number of devices than it expects.",
    severity: "error",
    needs: "evidence that lists every device",
    cost: "The node is not what jobs were promised.",
    remedy: "Find the device that is missing or extra, or correct the policy.",
  },
  "expect-link": {
    finds: "With a policy: a pair whose best link is not the one that it expects.",
    severity: "error",
    needs: "the best link of each pair, fabric included",
    cost: "Collectives run at the pace of the worst pair.",
    remedy: "Repair the link, or correct the policy.",
  },
  "expect-nic": {
    finds: "With a policy: a device with no NIC within so many switches.",
    severity: "error",
    needs: "the switch count from each device to the NICs",
    cost: "Its network traffic takes a longer path.",
    remedy: "Look for a missing or misplaced NIC, or correct the policy.",
  },
  "expect-pcie": {
    finds: "With a policy: a link below the generation or width that it expects.",
    severity: "error",
    needs: "each device's link",
    spares: "An idle accelerator whose link can reach the generation.",
    cost: "Copies over this link are slower than the node should give.",
    remedy: "Reseat the card or move it to a better slot, or correct the policy.",
  },
  policy: {
    finds: "With a policy: a selector that matches nothing. It cannot be waived.",
    severity: "error",
    cost: "The policy does not test what it seems to.",
    remedy: "Find the device, or correct the selector.",
  },
} satisfies Record<string, RuleText>;

export type RuleName = keyof typeof CORE_RULES | keyof typeof OTHER_RULES;

export const RULES: Readonly<Record<RuleName, RuleText>> = { ...CORE_RULES, ...OTHER_RULES };
export const CORE_RULE_NAMES = Object.keys(CORE_RULES) as RuleName[];

export function ruleName(rule: Rule): RuleName {
  return CORE_RULE_NAMES[rule];
}
