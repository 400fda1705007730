/** The device types that each back end writes and recognises. NVIDIA's and AMD's are ours: HiCR has none. */
export const DEVICE_TYPES = {
  hwloc: /^NUMA Domain$/,
  // The second is HiCR's name for it until August 2025.
  acl: /^(Huawei|Ascend) Device$/,
  dcmi: /^DCMI Device$/,
  opencl: /OpenCL/,
  cuda: /^CUDA Device$/,
  nvml: /^NVML Device$/,
  kfd: /^AMD Device$/,
} as const;
