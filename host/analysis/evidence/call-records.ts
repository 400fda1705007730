// The recorded calls of a library that are about one device.

import { FABRIC_HEALTH } from "../../model/fabric.js";
import type { Part } from "../../model/facts.js";
import { SDID } from "../../model/pods.js";
import type { Call, LibraryData } from "../../snapshot/snapshot.js";
import { DEVICE_ATTRIBUTES } from "../../sources/acl/attributes.js";
import { CUDA_ATTRIBUTES } from "../../sources/cuda/constants.js";
import { ACL_TOPOLOGY, decodeBits } from "./bits.js";
import type { BitField, TaggedRecord } from "./types.js";

type Test = (call: Call) => boolean;

const startsWith = ({ args }: Call, key: unknown[]): boolean => key.every((value, at) => args[at] === value);
const MENTIONS_TWO = /DevicesTopo|CommonAncestor|P2P|AccessPeer/;

function cudaTest(calls: Call[], ordinal: number): Test {
  const device = calls.find(({ name, args }) => name === "cuDeviceGet" && args[0] === ordinal)?.outputs?.[0];
  // These two take the attribute first.
  return ({ name, args }) =>
    args[/GetAttribute|P2PAttribute/.test(name) ? 1 : 0] === (name === "cuDeviceGet" ? ordinal : device);
}

function openclTest(calls: Call[], index: number): Test {
  const asked = calls.filter(({ name }) => name === "clGetDeviceInfo");
  const device = [...new Set(asked.map(({ args }) => args.slice(0, 2).join()))][index];
  return (call) => asked.includes(call) && call.args.slice(0, 2).join() === device;
}

function testFor(kind: string, calls: Call[], part: Part): Test {
  const key = part.id.split(":")[1]?.split(".").map(Number) ?? [];
  if (kind === "cuda") return cudaTest(calls, key[0]);
  if (kind === "opencl") return openclTest(calls, key[0]);
  return (call) => {
    if (/phyid_from_logicid/.test(call.name)) return call.args[0] === part.indices?.aclLogical;
    if (/card_elabel/.test(call.name)) return call.args[0] === key[0];
    return startsWith(call, key) || (MENTIONS_TWO.test(call.name) && call.args[1] === key[0]);
  };
}

function bitsOf({ name, args, code, outputs }: Call, part: Part, attribute: string): BitField[] | undefined {
  const output = String(outputs?.[0]);
  if (code !== 0) return undefined;
  if (name === "aclrtGetDevicesTopo" && /^\d+$/.test(output)) return decodeBits(BigInt(output), ACL_TOPOLOGY);
  const isSdid = attribute === "SUPER_POD_DEVICE_ID" || (/^dcmi.*device_info$/.test(name) && args.length > 2);
  if (isSdid && part.npu?.sdid !== undefined) return decodeBits(BigInt(part.npu.sdid), SDID);
  const mask = /GpuFabricInfo(V|_v4)$/.test(name) ? part.fabric?.healthMask : undefined;
  return mask === undefined ? undefined : decodeBits(BigInt(mask), FABRIC_HEALTH);
}

function attributeName({ name, args }: Call): string | undefined {
  if (name === "cuDeviceGetAttribute") return Object.entries(CUDA_ATTRIBUTES).find(([, id]) => id === args[0])?.[0];
  return name === "aclrtGetDeviceInfo" ? DEVICE_ATTRIBUTES.find(({ id }) => id === args[1])?.name : undefined;
}

export function callRecords(kind: string, { calls }: LibraryData, part: Part): TaggedRecord[] {
  return calls.filter(testFor(kind, calls, part)).map((call) => {
    const { name, args, code, outputs = [], error } = call;
    const attribute = attributeName(call) ?? "";
    const bits = bitsOf(call, part, attribute);
    return {
      tag: `${name} ${attribute}`.trim(),
      location: `${name}(${args.join(", ")})`,
      raw: code === 0 ? outputs.join(", ") || "returned 0" : (error ?? `returned ${code ?? "no code"}`),
      ...(bits && { bits }),
    };
  });
}
