import type { LibraryCollector } from "../collector.js";
import { aclCollector } from "./acl.js";
import { cfgmgrCollector } from "./cfgmgr.js";
import { cudaCollector } from "./cuda.js";
import { dcmiCollector } from "./dcmi.js";
import { hwlocCollector } from "./hwloc.js";
import { nvmlCollector } from "./nvml.js";
import { openclCollector } from "./opencl.js";

/** Every native library that is asked, in the order of a snapshot's sources. */
export const LIBRARY_COLLECTORS: LibraryCollector[] = [
  cfgmgrCollector,
  nvmlCollector,
  cudaCollector,
  aclCollector,
  dcmiCollector,
  hwlocCollector,
  openclCollector,
];
