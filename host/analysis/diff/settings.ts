// Changes to what can be set or flashed: attributes, versions, ports and the names of interfaces.

import type { Comparison, Matched } from "../../core/compare.js";
import { ChangeType, Match } from "../../core/compare.js";
import type { Machine } from "../../core/machine.js";
import { ATTRIBUTES } from "../../model/attributes.js";
import { differ, groupBy } from "../../model/collections.js";
import type { Attribute } from "../../model/facts.js";
import { isUp, rdmaPorts } from "../../model/ports.js";
import { compareVersions } from "../../model/versions.js";
import type { Severity } from "../../snapshot/generated/common.js";
import { subject } from "../../wording/devices.js";
import { capitalized, listOf, plural } from "../../wording/words.js";
import { lacksRdmaDevice, showsRdma } from "../rules/rdma-roles.js";
import { driverVersionOf, kernelOf } from "../rules/versions.js";
import type { Difference } from "./difference.js";
import type { Voice } from "./wording.js";

type Found = Omit<Difference, "kind" | "members" | "message"> & { text: string };

/** A replaced part's attributes are expected to differ, and a dead one's to be gone. */
function sameDevices({ matched, changes }: Comparison): Matched[] {
  const replaced = new Set(
    changes.flatMap(({ type, members }) => (type === ChangeType.Replaced ? members.map(({ old }) => old) : [])),
  );
  return matched.filter(
    ({ old, now, match }) => old.isImportant && match !== Match.Guessed && !now.isLost && !replaced.has(old),
  );
}

function changed(
  voice: Voice,
  name: string,
  expected: string,
  seen: string,
  severity: Severity,
  version?: Difference["version"],
): Found {
  const isDowngrade = version && version !== "companion" && compareVersions(seen, expected) < 0;
  const text = `${name} is ${seen}${voice.was(expected, "have")}${isDowngrade && !voice.isPeer ? ": a downgrade" : ""}`;
  return {
    rule: "attribute",
    severity: isDowngrade ? "warning" : severity,
    text,
    expected,
    seen,
    alike: text,
    setting: name,
    version,
  };
}

function changedAttributes(
  before: Attribute[] = [],
  after: Attribute[] = [],
): { name: string; values: [string, string] }[] {
  return before.flatMap(({ name, value, unit, state }) => {
    const now = after.find((attribute) => attribute.name === name)?.value;
    const spell = (one: unknown): string => `${one}${unit ? ` ${unit}` : ""}`;
    return !state && differ(value, now) ? { name, values: [spell(value), spell(now)] } : [];
  });
}

const DEVICE_VERSIONS = new Map<string, Difference["version"]>([
  [ATTRIBUTES.firmware, "firmware"],
  [ATTRIBUTES.vbios, "firmware"],
  [ATTRIBUTES.gspFirmware, "companion"],
  [ATTRIBUTES.inforom, "companion"],
]);

function otherAttributes({ old, now }: Matched, voice: Voice): Found[] {
  const found = changedAttributes(old.part.attributes, now.part.attributes).map(({ name, values }): Found => {
    const version = DEVICE_VERSIONS.get(name);
    return {
      ...changed(voice, name, ...values, "warning", version),
      sameAs: version === "firmware" ? ["mixed-firmware", "expect-version"] : [],
    };
  });
  if (differ(old.part.driver, now.part.driver))
    found.push(changed(voice, "driver", `${old.part.driver}`, `${now.part.driver}`, "warning"));
  const [was, is] = [old, now].map(({ iommuType }) => (iommuType === null ? "off" : iommuType));
  if (was && is && was !== is)
    found.push({ ...changed(voice, "IOMMU mode", was, is, "warning"), sameAs: ["iommu", "expect-iommu"] });
  return found;
}

/** Another node's spare ports may be cabled where this one's are not. */
function worsePorts({ old, now }: Matched, peers: boolean, voice: Voice): Found[] {
  return rdmaPorts(old.part).flatMap((was) => {
    const port = rdmaPorts(now.part).find(({ number }) => number === was.number);
    const worse = (verb: string, expected = "", seen = ""): Found => {
      const text = `RDMA port ${was.number} ${verb} ${seen}${voice.was(expected, "have")}`;
      return {
        rule: "rdma-port",
        sameAs: ["rdma-port", "expect-ports"],
        severity: peers ? "warning" : "error",
        text,
        expected,
        seen,
      };
    };
    if (!isUp(was)) return [];
    if (!port) return showsRdma(old) && lacksRdmaDevice(now) ? worse("is", was.state, "gone") : [];
    if (differ(was.linkLayer, port.linkLayer)) return worse("is", was.linkLayer, port.linkLayer);
    if (isUp(port) === false) return worse("is", was.state, port.state);
    return port.gigabits && port.gigabits < (was.gigabits ?? 0)
      ? worse("runs at", `${was.gigabits} Gb/s`, `${port.gigabits} Gb/s`)
      : [];
  });
}

/** Scripts and NCCL_IB_HCA hold these names. Where one is made from the address, a new address explains a new name. */
function renamings({ old, now }: Matched, peers: boolean, { isPeer }: Voice): string[] {
  return (peers ? ["rdma"] : ["rdma", "net"]).flatMap((type) => {
    const [was, is] = [old, now].map(({ part }) =>
      (part.interfaces ?? []).flatMap((one) => (one.type === type ? one.name : [])),
    );
    const [gone, fresh] = [was.filter((name) => !is.includes(name)), is.filter((name) => !was.includes(name))];
    const followsAddress = old.address !== now.address && [...gone, ...fresh].every((name) => /p\d+s\d/.test(name));
    return gone.length > 0 && fresh.length > 0 && !followsAddress
      ? isPeer
        ? `${fresh.join(", ")} in place of ${gone.join(", ")}`
        : `${gone.join(", ")} is now ${fresh.join(", ")}`
      : [];
  });
}

function machineVersions({ before, after }: Comparison, pairs: Matched[], voice: Voice): Difference[] {
  const withKernel = (machine: Machine): Attribute[] => [
    ...machine.attributes,
    { name: "kernel", value: kernelOf(machine) ?? null },
  ];
  const drivers = new Set(pairs.map(({ old, now }) => `${[old, now].map(driverVersionOf)}`));
  const found = changedAttributes(withKernel(before), withKernel(after)).map(({ name, values }) => {
    const topic =
      name === "kernel" ? name : name === ATTRIBUTES.bios ? "bios" : drivers.has(`${values}`) ? "driver" : "companion";
    return changed(voice, name, ...values, "info", topic);
  });
  return found.map(({ text, ...rest }) => ({ ...rest, kind: "attribute", members: [], message: `The ${text}` }));
}

/** The same change on several devices is one change. */
export function settingChanges(comparison: Comparison, voice: Voice): Difference[] {
  const { peers } = comparison;
  const pairs = sameDevices(comparison);
  const found = pairs.flatMap((pair) =>
    [...otherAttributes(pair, voice), ...worsePorts(pair, peers, voice)].map((one) => ({ ...one, pair })),
  );
  const changes = [...groupBy(found, ({ text }) => text).values()].map((group): Difference => {
    const [{ text, pair: _pair, ...rest }] = group;
    const members = group.map(({ pair }) => pair);
    return {
      ...rest,
      kind: "attribute",
      members,
      message: `${capitalized(subject(members.map((member) => member[voice.side])))}: ${text}`,
    };
  });
  const renamed = pairs.filter((pair) => renamings(pair, peers, voice).length > 0);
  if (renamed.length > 0) {
    const names = listOf(renamed.flatMap((pair) => renamings(pair, peers, voice)));
    const message = `${plural(renamed.length, "NIC has", "NICs have")} another interface name: ${names}`;
    changes.push({ kind: "attribute", rule: "renamed", severity: "warning", members: renamed, message, alike: names });
  }
  return [...changes, ...machineVersions(comparison, pairs, voice)];
}
