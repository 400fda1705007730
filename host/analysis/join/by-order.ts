import { compareAddresses } from "../../model/address.js";
import type { DeviceKind, Part } from "../../model/facts.js";
import { MELLANOX_ID, VENDORS } from "../../model/vendors.js";

interface Family {
  what: string;
  /** The number that the vendor's tool gives it. */
  numberOf(part: Part): number | undefined;
  isMember(part: Part): boolean;
}

const CLASSES: Partial<Record<DeviceKind, number[]>> = { gpu: [0x03, 0x12], npu: [0x12], nic: [0x02] };

const isOf = (part: Part, vendor: number, kind: DeviceKind): boolean =>
  part.vendor === vendor && (part.kind === kind || Boolean(CLASSES[kind]?.includes((part.classCode ?? -1) >> 16)));

/** Devices that their drivers number in order of PCI address. */
const FAMILIES: Family[] = [
  ...VENDORS.map(
    ({ id, kind, indices: [index] }): Family => ({
      what: `${kind.toUpperCase()}s`,
      numberOf: (part) => part.indices?.[index],
      isMember: (part) => isOf(part, id, kind),
    }),
  ),
  {
    what: "NICs",
    numberOf: (part) => {
      const digits = /^mlx5_(\d+)$/.exec(part.interfaces?.find(({ type }) => type === "rdma")?.name ?? "")?.[1];
      return digits === undefined ? undefined : Number(digits);
    },
    isMember: (part) => isOf(part, MELLANOX_ID, "nic"),
  },
];

/** Pairs numbered devices that have no address with known ones that have no number, where the counts agree. */
export function findByOrder(
  nodes: { part: Part }[],
  parts: Part[],
  find: (part: Part) => number | undefined,
  notices: string[],
): Map<Part, number> {
  const found = new Map<Part, number>();
  const loose = nodes.length > 0 ? parts.filter((part) => !part.address && find(part) === undefined) : [];
  // A library gives no address for a device that it has lost, which is then one of those that it does not name.
  const named = new Set(loose.length > 0 ? parts.map(find) : []);
  for (const { what, numberOf, isMember } of loose.length > 0 ? FAMILIES : []) {
    const numbered = loose.filter((part) => numberOf(part) !== undefined);
    const members = [...nodes.keys()].filter((node) => isMember(nodes[node].part) && !named.has(node));
    if (numbered.length === 0 || members.length === 0) continue;
    if (numbered.length !== members.length || members.some((node) => numberOf(nodes[node].part) !== undefined)) {
      notices.push(
        `${numbered.length} ${what} with no address cannot be told among the ${members.length} on the bus, and are listed apart`,
      );
      continue;
    }
    members.sort((a, b) => compareAddresses(nodes[a].part, nodes[b].part));
    numbered.sort((a, b) => (numberOf(a) as number) - (numberOf(b) as number));
    for (const [at, part] of numbered.entries()) found.set(part, members[at]);
    notices.push(`${what} with no address are taken to be numbered in order of PCI address`);
  }
  return found;
}
