import type { FabricFacts } from "../../model/facts.js";
import type { Calls } from "../library/calls.js";
import { cliquesByType } from "../library/cliques.js";
import { CUDA_ERRORS, isFault, whyNot } from "../library/errors.js";
import { CLIQUE_FILLER } from "./constants.js";

const CLIQUE_BYTES = 8;
const CALLS = ["cuDeviceGetFabricClusterUuid", "cuDeviceGetCliqueCount", "cuDeviceGetCliqueInfo"];

/** A GPU's cluster and cliques, or why the CUDA driver did not give them. */
export function readCliques(calls: Calls, device: number, notices: string[]): FabricFacts | string {
  const gpu = `CUDA device ${device}`;
  const cluster = calls.struct(16, "cuDeviceGetFabricClusterUuid", device)?.uuid();
  if (cluster && calls.wideNumber("cuDeviceGetCliqueCount", device) === 0) {
    return { via: "cuda", cluster, cliques: cliquesByType([], gpu, notices) };
  }
  const entries = calls.struct(0, "cuDeviceGetCliqueInfo", device);
  if (!cluster || !entries) {
    const refused = CALLS.map((name) => calls.get(name, device)).find((call) => call?.code !== 0);
    const why = whyNot(refused, CUDA_ERRORS);
    if (isFault(refused, CUDA_ERRORS)) notices.push(`${refused?.name} failed for ${gpu}: ${why}`);
    return why;
  }
  const count = Number(calls.outputs("cuDeviceGetCliqueInfo", device)?.[1]);
  const used = count * CLIQUE_BYTES;
  // Bytes written past the entries mean that they are larger than we know.
  const fits = Number.isInteger(count) && count >= 0 && used <= entries.length;
  if (!fits || entries.bytes(used, entries.length - used).some((byte) => byte !== CLIQUE_FILLER && byte !== 0)) {
    notices.push(`the cliques of ${gpu} are in a layout that this release does not know`);
    return "in an unknown layout";
  }
  const cliques = Array.from({ length: count }, (_, index) => ({
    type: entries.u32(index * CLIQUE_BYTES),
    id: entries.u32(index * CLIQUE_BYTES + 4),
  }));
  return { via: "cuda", cluster, cliques: cliquesByType(cliques, gpu, notices) };
}
