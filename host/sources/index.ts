import { aclModule } from "./acl/index.js";
import { cudaModule } from "./cuda/index.js";
import { dcmiModule } from "./dcmi/index.js";
import { hicr } from "./hicr/index.js";
import { hwlocXml } from "./hwloc/index.js";
import { hwlocModule } from "./hwloc-library.js";
import { kernelLog } from "./kernel-log/index.js";
import { lspci } from "./lspci/listing.js";
import { lspciTree } from "./lspci/tree.js";
import { npuSmi } from "./matrix/npu-smi.js";
import { nvidiaSmi } from "./matrix/nvidia-smi.js";
import type { SourceModule } from "./module.js";
import { nccl } from "./nccl.js";
import { nvidiaSmiQuery } from "./nvidia-smi/query.js";
import { nvmlModule } from "./nvml/index.js";
import { openclModule } from "./opencl/index.js";
import { sysfs } from "./sysfs/index.js";
import { cfgmgr } from "./windows/cfgmgr.js";
import { windowsListing } from "./windows/listing.js";
import { windowsPnp } from "./windows/script.js";

/** Every kind of evidence. Importable formats are tried in this order. */
export const SOURCE_MODULES: SourceModule[] = [
  sysfs,
  cfgmgr,
  nvmlModule,
  cudaModule,
  aclModule,
  dcmiModule,
  hwlocModule,
  openclModule,
  hwlocXml,
  lspci,
  lspciTree,
  nvidiaSmi,
  nvidiaSmiQuery,
  npuSmi,
  nccl,
  windowsPnp,
  windowsListing,
  hicr,
  kernelLog,
];

export function moduleOf({ kind }: { kind: string }): SourceModule | undefined {
  return SOURCE_MODULES.find((module) => module.kind === kind);
}
