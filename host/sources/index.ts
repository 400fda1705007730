import { hwlocXml } from "./hwloc/index.js";
import { lspci } from "./lspci/listing.js";
import { lspciTree } from "./lspci/tree.js";
import { npuSmi } from "./matrix/npu-smi.js";
import { nvidiaSmi } from "./matrix/nvidia-smi.js";
import type { SourceModule } from "./module.js";
import { nccl } from "./nccl.js";
import { cfgmgr } from "./windows/cfgmgr.js";
import { windowsListing } from "./windows/listing.js";
import { windowsPnp } from "./windows/script.js";

/** Every kind of evidence. Importable formats are tried in this order. */
export const SOURCE_MODULES: SourceModule[] = [
  cfgmgr,
  hwlocXml,
  lspci,
  lspciTree,
  nvidiaSmi,
  npuSmi,
  nccl,
  windowsPnp,
  windowsListing,
];
