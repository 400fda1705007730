// A policy's expectations, held against the core's matrices and links.
import { nameAll } from "../../core/check/wording.js";
import { connectionBetween } from "../../core/connection.js";
import type { Machine } from "../../core/machine.js";
import type { MachineNode, PcieLink } from "../../core/node.js";
import { brief, capitalized, formatLink, listOf, located, mention, plural } from "../../core/words.js";
import type { Expectation, Selector } from "../../snapshot/generated/policy.js";
import { pairMatrices } from "../matrix.js";
import type { Draft, Gap, Results } from "./draft.js";
import { describeSelector, selectEndpoints } from "./policy.js";

const PCIE_CLASS = /^(PIX|PXB|PHB|NODE|SYS)$/;

/** The link at the card's edge: for a card with a switch inside, the one above that. */
export function cardLink(node: MachineNode): PcieLink | undefined {
  let at: MachineNode | undefined = node;
  while (at?.link?.internal) at = at.parent?.parent;
  return at?.link;
}

/** An idle accelerator is held to the speed that it can reach. */
export function loadedSpeed(node: MachineNode): number | null {
  const { speed = null, capableSpeed = null } = cardLink(node) ?? {};
  return node.isAccelerator && speed !== null ? Math.max(speed, capableSpeed ?? 0) : speed;
}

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

class Evaluation {
  constructor(
    private readonly machine: Machine,
    private readonly results: Results,
  ) {}

  private fail(
    rule: Draft["rule"],
    message: string,
    nodes: MachineNode[],
    severity: Draft["severity"] = "error",
  ): void {
    this.results.drafts.push({ rule, severity, message: capitalized(message), nodes });
  }

  private cannotTell(rule: Gap["rule"], nodes: MachineNode[], what: string): void {
    if (nodes.length > 0)
      this.results.gaps.push({ rule, reason: `${listOf(nodes.map(brief), 4)}: ${what} is not known` });
  }

  select(selector: Selector): MachineNode[] {
    const devices = selectEndpoints(this.machine, selector);
    if (devices.length === 0) this.fail("policy", `the selector "${describeSelector(selector)}" matches no device`, []);
    return devices;
  }

  count(selector: Selector, wanted: number): MachineNode[] {
    const devices = selectEndpoints(this.machine, selector).filter((node) => node.isPresent);
    const found = `${plural(devices.length, "device")} with ${describeSelector(selector)}`;
    const doubt = this.machine.listsEverything ? "" : " (this evidence may leave devices out)";
    if (devices.length !== wanted)
      this.fail(
        "expect-count",
        `found ${found}, expected ${wanted}${doubt}${devices.length > 0 ? `: ${listOf(devices.map(located))}` : ""}`,
        [],
      );
    return devices;
  }

  link(devices: MachineNode[], wanted: string[]): void {
    const { link } = pairMatrices(this.machine, devices);
    const allowed = wanted.map((word) => word.toUpperCase());
    const wantsFabric = allowed.some((word) => !PCIE_CLASS.test(word));
    const unknown = new Set<MachineNode>();
    const wrong = devices.map((a, row) =>
      devices.flatMap((b, column) => {
        const word = link[row][column];
        if (
          a === b ||
          word
            ?.toUpperCase()
            .split("+")
            .some((part) => allowed.includes(part))
        )
          return [];
        const knowsFabric = [a, b].every((node) => node.isFabricListed) || connectionBetween(a, b)?.fabricKnown;
        if (word !== null && word !== "NVLink" && (knowsFabric || !wantsFabric)) return { peer: b, word };
        unknown.add(a);
        return [];
      }),
    );
    this.cannotTell("expect-link", [...unknown], "the best link");
    if (devices.length > 2 && wrong.every((pairs) => pairs.length === devices.length - 1)) {
      const words = [...new Set(wrong.flat().map(({ word }) => word))].join(" or ");
      this.fail(
        "expect-link",
        `every pair of ${listOf(devices.map(brief))} has ${words}; expected ${wanted.join(" or ")}`,
        devices,
      );
      return;
    }
    // The device with the most wrong pairs answers for them.
    const blamed = new Set<MachineNode>();
    for (const row of [...devices.keys()].sort((a, b) => wrong[b].length - wrong[a].length)) {
      const own = wrong[row].filter(({ peer }) => !blamed.has(peer));
      if (own.length === 0) continue;
      blamed.add(devices[row]);
      const pairs = listOf(own.map(({ peer, word }) => `${word} to ${brief(peer)}`));
      this.fail("expect-link", `${mention(devices[row])} has ${pairs}; expected ${wanted.join(" or ")}`, [
        devices[row],
      ]);
    }
  }

  nic(
    devices: MachineNode[],
    { withinSwitches, devices: selector = { kind: "nic" } }: NonNullable<Expectation["nic"]>,
  ): void {
    const counts = switchesToNic(devices, this.select(selector));
    const far = devices.filter((_, at) => (counts[at] ?? 0) > withinSwitches);
    this.cannotTell(
      "expect-nic",
      devices.filter((_, at) => counts[at] === null),
      "the switch count to a NIC",
    );
    if (far.length > 0)
      this.fail("expect-nic", `${nameAll(far)}: no NIC within ${plural(withinSwitches, "switch", "switches")}`, far);
  }

  pcie(devices: MachineNode[], { generation, width }: NonNullable<Expectation["pcie"]>): void {
    const unknown: MachineNode[] = [];
    for (const node of devices) {
      const link = cardLink(node);
      const [speed, lanes] = [loadedSpeed(node), link?.width ?? null];
      // An idle accelerator whose port is out of sight may or may not get faster.
      const mayRise =
        node.isAccelerator && link?.capableSpeed === null && (node.maxSpeed ?? Infinity) >= (generation ?? 0);
      const isSlow = (speed ?? Infinity) < (generation ?? 0);
      if ((isSlow && !mayRise) || (lanes ?? Infinity) < (width ?? 0)) {
        // An idle accelerator may give up lanes as well as speed.
        const isIdle = (link?.speed ?? 0) < (speed ?? 0) && !isSlow && (link?.capableWidth ?? 0) >= (width ?? 0);
        const message = `${mention(node)} has ${formatLink(isIdle ? (link?.speed ?? null) : speed, lanes)}; expected at least ${formatLink(generation ?? null, width ?? null)}`;
        if (isIdle)
          this.fail("expect-pcie", `${message}. It is at idle speed, so retest under load`, [node], "warning");
        else this.fail("expect-pcie", message, [node]);
      } else if (isSlow || (generation && speed === null) || (width && lanes === null)) unknown.push(node);
    }
    this.cannotTell("expect-pcie", unknown, "the link under load");
  }
}

export function applyExpectations(machine: Machine, expectations: Expectation[], results: Results): void {
  const evaluation = new Evaluation(machine, results);
  for (const { devices: selector, ...wanted } of expectations) {
    const { count, link, nic, pcie } = wanted;
    const devices = count === undefined ? evaluation.select(selector) : evaluation.count(selector, count);
    if (count !== undefined) results.ran.push("expect-count");
    const rules = (["link", "nic", "pcie"] as const).flatMap((key) => (wanted[key] ? (`expect-${key}` as const) : []));
    if (devices.length === 0) {
      if (count !== 0)
        results.gaps.push(...rules.map((rule) => ({ rule, reason: `no device has ${describeSelector(selector)}` })));
      continue;
    }
    results.ran.push("policy", ...rules);
    if (link) evaluation.link(devices, [link].flat());
    if (nic) evaluation.nic(devices, nic);
    if (pcie) evaluation.pcie(devices, pcie);
  }
}
