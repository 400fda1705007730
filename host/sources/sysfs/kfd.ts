// AMD GPUs and their XGMI links, from the files of the kernel's KFD topology.

import { formatAddress } from "../../model/address.js";
import type { Cite } from "../../model/citations.js";
import type { FabricLink, Part } from "../../model/facts.js";
import { attribute, known, STATE } from "../library/facts.js";

const NODE_FILE = /^sys\/class\/kfd\/kfd\/topology\/nodes\/(\d+)\/(?:(?:io|p2p)_links\/\d+\/)?properties$/;
const XGMI = 11;
const ENABLED = 1;
/** The kernel weighs one hop 15, and a link between two sockets of a partitioned GPU 41. */
const HOP_WEIGHT = 15;

/** Values stay text, as some are 64 bits wide. */
type Properties = Map<string, string>;

function parseProperties(text: string): Properties {
  return new Map([...text.matchAll(/^(\w+)[ \t]+(\d+)\s*$/gm)].map(([, key, value]) => [key, value]));
}

/** A partitioned GPU has a node for each partition, whose number is in place of the function's. */
function addressOf(node: Properties, all: Properties[]): string | undefined {
  const location = Number(node.get("location_id"));
  if (!location || location > 0xffff) return undefined;
  const domain = node.get("domain") ?? "0";
  const unique = node.get("unique_id");
  const first = all.find(
    (other) => (other.get("domain") ?? "0") === domain && Number(other.get("location_id")) === (location & ~7),
  );
  // Virtual functions of one GPU also differ only in those bits, but belong to no partitioned whole.
  const isPartition = first && (node.has("num_xcc") || (unique !== undefined && first.get("unique_id") === unique));
  return formatAddress({
    domain: Number(domain),
    bus: location >> 8,
    device: (location >> 3) & 0x1f,
    function: isPartition ? 0 : location & 7,
  });
}

function toPart(node: Properties, address: string, partitions: number, rocm: number | undefined): Part {
  const wide = (key: string): string | undefined => {
    const value = BigInt(node.get(key) ?? 0);
    return value ? value.toString(16).padStart(16, "0") : undefined;
  };
  return known<Part>({
    id: `kfd:${address}`,
    type: "device",
    kind: "gpu",
    address,
    // Each partition has an id of its own, which changes with the mode.
    serials: known({ chip: partitions === 1 ? wide("unique_id") : undefined }),
    indices: known({ rocm }),
    attributes: [...attribute("XGMI hive", wide("hive_id"), STATE), ...attribute("Compute partitions", partitions)],
  }) as Part;
}

export function readKfd(
  files: Record<string, string>,
  paths = Object.keys(files),
  cite?: Cite,
): { parts: Part[]; links: FabricLink[] } {
  const nodes = new Map<number, Properties>();
  const edges: Properties[] = [];
  for (const path of paths.filter((path) => path.startsWith("sys/class/kfd/"))) {
    const [match, text] = [NODE_FILE.exec(path), files[path]];
    if (match && path.includes("_links/")) edges.push(parseProperties(text));
    else if (match) nodes.set(Number(match[1]), parseProperties(text));
  }
  const gpuNodes = [...nodes].filter(([, node]) => Number(node.get("simd_count")) > 0).sort(([a], [b]) => a - b);
  const all = gpuNodes.map(([, node]) => node);
  const addresses = new Map(gpuNodes.map(([number, node]) => [number, addressOf(node, all)]));
  const inOrder = [...addresses.values()];
  const parts = [...new Set(inOrder)].flatMap((address) => {
    const first = inOrder.indexOf(address);
    return address ? [toPart(all[first], address, inOrder.filter((other) => other === address).length, first)] : [];
  });

  for (const path of cite ? paths : []) {
    const address = addresses.get(Number(NODE_FILE.exec(path)?.[1]));
    const topics = path.includes("_links/") ? ["links"] : ["indices", "serials", "XGMI hive", "Compute partitions"];
    if (address) cite?.(`kfd:${address}`, topics, `/${path}`, files[path]);
  }
  const links = new Map<string, FabricLink>();
  for (const edge of edges) {
    const [type, fromNode, toNode, weight, flags] = ["type", "node_from", "node_to", "weight", "flags"].map((key) =>
      Number(edge.get(key) ?? ENABLED),
    );
    const [from, to] = [addresses.get(fromNode), addresses.get(toNode)];
    const toCpu = nodes.get(toNode)?.get("simd_count") === "0";
    if (type !== XGMI || !(flags & ENABLED) || !from || from === to || (!to && !toCpu)) continue;
    // A route through other GPUs is XGMI too, but has no bandwidth of its own.
    const direct = weight <= HOP_WEIGHT || weight % HOP_WEIGHT !== 0;
    const megabytes = (direct && Number(edge.get("max_bandwidth"))) || undefined;
    const link = { kind: "xgmi", from: `kfd:${from}`, far: to ? "device" : "cpu", to: to && `kfd:${to}`, megabytes };
    links.set(`${from} ${to}`, known(link) as FabricLink);
  }
  return { parts, links: [...links.values()] };
}
