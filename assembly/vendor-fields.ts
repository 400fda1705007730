// Bit fields and codes of NVML, ACL and DCMI.

export const FABRIC_UNSUPPORTED: u32 = 0;
export const FABRIC_NOT_STARTED: u32 = 1;
export const FABRIC_IN_PROGRESS: u32 = 2;
export const FABRIC_COMPLETED: u32 = 3;

export const SUMMARY_UNHEALTHY: u32 = 2;
export const SUMMARY_LIMITED_CAPACITY: u32 = 3;

// The fields of NVML's fabric health mask, in order from its lowest bit.
export const HEALTH_DEGRADED_BANDWIDTH: u32 = 0;
export const HEALTH_ROUTE_RECOVERING: u32 = 1;
export const HEALTH_ROUTE_UNHEALTHY: u32 = 2;
export const HEALTH_TIMEOUT_RECOVERY: u32 = 3;
export const HEALTH_CONFIGURATION: u32 = 4;
export const HEALTH_PARTITION_ASSIGNED: u32 = 5;
export const HEALTH_FIELDS: u32 = 6;

// A field of 0 is not supported, which is neither of these.
const FIELD_TRUE: u32 = 1;
const FIELD_FALSE: u32 = 2;
const CONFIGURATION_FINE: u32 = 1;

const SERVER_IN_NO_POD: u32 = 0x3ff;
const INVALID_ID: u32 = 0xffffffff;

/** The status means something only once registration has completed. */
export function isFabricRegistered(state: u32, status: u32): bool {
  return state == FABRIC_COMPLETED && status == 0;
}

export function healthField(mask: u32, field: u32): u32 {
  if (field == HEALTH_CONFIGURATION) return (mask >> 8) & 0xf;
  if (field == HEALTH_PARTITION_ASSIGNED) return (mask >> 12) & 3;
  return field < HEALTH_CONFIGURATION ? (mask >> (field * 2)) & 3 : 0;
}

/** Bit `field` is set for each field of the mask that reports a fault. */
export function healthFaults(mask: u32): u32 {
  let faults: u32 = 0;
  for (let field: u32 = 0; field < HEALTH_CONFIGURATION; field++) {
    if (healthField(mask, field) == FIELD_TRUE) faults |= 1 << field;
  }
  if (healthField(mask, HEALTH_CONFIGURATION) > CONFIGURATION_FINE) faults |= 1 << HEALTH_CONFIGURATION;
  if (healthField(mask, HEALTH_PARTITION_ASSIGNED) == FIELD_FALSE) faults |= 1 << HEALTH_PARTITION_ASSIGNED;
  return faults;
}

/** Pass 0 for a mask or summary that is unknown. */
export function isFabricUnhealthy(mask: u32, summary: u32): bool {
  return healthFaults(mask) != 0 || summary == SUMMARY_UNHEALTHY || summary == SUMMARY_LIMITED_CAPACITY;
}

/** 0 is a real server and a real pod. */
export function isInPod(server: u32, pod: u32): bool {
  return server != SERVER_IN_NO_POD && server != INVALID_ID && pod != INVALID_ID;
}

// An SDID is unique within one pod, and holds no pod id.
export function sdidDevice(sdid: u32): u32 {
  return sdid & 0xffff;
}

export function sdidDie(sdid: u32): u32 {
  return (sdid >> 16) & 3;
}

export function sdidChip(sdid: u32): u32 {
  return (sdid >> 18) & 0xf;
}
