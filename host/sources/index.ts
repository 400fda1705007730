import { aclModule } from "./acl/index.js";
import { amdSmi } from "./amd/amd-smi.js";
import { rocmSmi } from "./amd/rocm-smi.js";
import { bandwidthTest } from "./bandwidth/bandwidth-test.js";
import { ncclTests } from "./bandwidth/nccl-tests.js";
import { nvbandwidth } from "./bandwidth/nvbandwidth.js";
import { p2pTest } from "./bandwidth/p2p.js";
import { cudaModule } from "./cuda/index.js";
import { dcmiModule } from "./dcmi/index.js";
import { hicr } from "./hicr/index.js";
import { hwlocXml } from "./hwloc/index.js";
import { hwlocModule } from "./hwloc-library.js";
import { kernelLog } from "./kernel-log/index.js";
import { lspci } from "./lspci/listing.js";
import { lspciTree } from "./lspci/tree.js";
import { mxSmi, npuSmi, nvidiaSmi, xpuSmi } from "./matrix/dialects.js";
import type { SourceModule } from "./module.js";
import { nccl } from "./nccl.js";
import { ncclLog } from "./nccl-log/index.js";
import { npuSmiHccs } from "./npu-smi/hccs.js";
import { npuSmiInfo } from "./npu-smi/info.js";
import { nvidiaSmiList } from "./nvidia-smi/list.js";
import { nvidiaSmiPeers } from "./nvidia-smi/peers.js";
import { nvidiaSmiQuery } from "./nvidia-smi/query.js";
import { nvidiaSmiSummary } from "./nvidia-smi/summary.js";
import { nvmlModule } from "./nvml/index.js";
import { openclModule } from "./opencl/index.js";
import { lscpu, numactl } from "./processors.js";
import { ibdev2netdev, ibstat } from "./rdma-tools.js";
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
  nvidiaSmiSummary,
  nvidiaSmiList,
  nvidiaSmiPeers,
  npuSmi,
  npuSmiInfo,
  npuSmiHccs,
  rocmSmi,
  amdSmi,
  xpuSmi,
  mxSmi,
  ibstat,
  ibdev2netdev,
  numactl,
  lscpu,
  nccl,
  ncclLog,
  windowsPnp,
  windowsListing,
  hicr,
  kernelLog,
  p2pTest,
  bandwidthTest,
  nvbandwidth,
  ncclTests,
];

export function moduleOf({ kind }: { kind: string }): SourceModule | undefined {
  return SOURCE_MODULES.find((module) => module.kind === kind);
}
