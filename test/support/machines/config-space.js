// A described function's config space, laid out by the PCIe specification.

const PORT_TYPES = { root: 4, up: 5, down: 6, "pci-bridge": 7 };
const PCIE = 0x68;

export const isPort = ({ role }) => role === "root" || role === "down";

/** A port reports the link below it, and each function of a card reports the card's. */
export function trainedLink(node) {
  if (isPort(node)) return node.children[0]?.link ?? { speed: 1, width: 0 };
  return node.virtual ? undefined : isPort(node.parent) ? node.parent.children[0].link : node.link;
}

export function configSpace(node) {
  const bytes = Buffer.alloc(node.conventional ? 256 : 0x200);
  if (node.dead) return bytes.fill(0xff);
  const isBridge = node.classCode >> 8 === 0x0604;
  bytes.writeUInt16LE(node.virtual ? 0xffff : node.vendor, 0);
  bytes.writeUInt16LE(node.virtual ? 0xffff : node.device, 2);
  bytes.writeUInt32LE(node.classCode * 256 + 1, 8);
  bytes[0x0e] =
    (isBridge ? 1 : 0) | (node.parent.children.some((other) => other !== node && other.dev === node.dev) ? 0x80 : 0);
  if (isBridge) bytes.set([Number.parseInt(node.address.slice(-7), 16), node.secondary, node.subordinate], 0x18);
  if (node.conventional) return bytes;

  bytes[0x06] = 0x10;
  bytes[0x34] = 0x40;
  bytes.set([0x01, PCIE, 0x03], 0x40);
  const type = PORT_TYPES[node.role] ?? (node.most ? 0 : 9);
  const link = trainedLink(node);
  bytes[PCIE] = 0x10;
  bytes.writeUInt16LE(2 | (type << 4) | (node.slot ? 0x100 : 0), PCIE + 0x02);
  if (node.most) bytes.writeUInt32LE(node.most.speed | (node.most.width << 4), PCIE + 0x0c);
  if (link) bytes.writeUInt16LE(link.speed | (link.width << 4), PCIE + 0x12);
  if (node.slot) bytes.writeUInt32LE((node.slot << 19) >>> 0, PCIE + 0x14);

  const extended = [];
  if (node.acs !== undefined) extended.push([0x0d, (at) => bytes.writeUInt32LE(0x1f | (node.acs << 16), at + 4)]);
  if (node.serial) extended.push([0x03, (at) => bytes.writeBigUInt64LE(BigInt(`0x${node.serial}`), at + 4)]);
  for (const [index, [id, fill]] of extended.entries()) {
    const at = 0x100 + index * 0x40;
    bytes.writeUInt32LE(id | (1 << 16) | ((index + 1 < extended.length ? at + 0x40 : 0) << 20), at);
    fill(at);
  }
  return bytes;
}
