// What the collector asks NVML and the reader looks up. All are from nvml.h.

/** Ids for `nvmlDeviceGetFieldValues`. */
export const FIELD = {
  commonSpeed: 90,
  linkCount: 91,
  switchLinks: 147,
  linkSpeed: 164,
  linkState: 165,
  c2cCount: 170,
  c2cState: 171,
  c2cSpeed: 172,
} as const;

/** Each link's counters. A GPU has those up to NVLink 4, or those from NVLink 5. */
export const ERROR_FIELDS = {
  /** ERROR_DL_REPLAY, ERROR_DL_CRC; COUNT_RCV_ERRORS. */
  damaged: [161, 163, 208],
  /** ERROR_DL_RECOVERY; COUNT_LOCAL_LINK_INTEGRITY_ERRORS, COUNT_LINK_RECOVERY_FAILED_EVENTS. */
  breaks: [162, 211, 214],
};

/** Versions 3 and 2 of `nvmlGpuFabricInfoV_t`. The low three bytes of a version are the struct's size. */
export const FABRIC_VERSIONS = [0x03000028, 0x02000024];
export const PLATFORM_VERSION = 0x0200002c;

export const IMEX_CHANNELS = "/dev/nvidia-caps-imex-channels";
/** One entry for each GPU that the driver holds, named by its address. */
export const DRIVER_GPUS = "/proc/driver/nvidia/gpus";
