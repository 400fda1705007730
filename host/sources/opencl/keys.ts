// What the collector asks OpenCL and the reader looks up. The keys are from cl.h and cl_ext.h.

export const PLATFORM_KEYS = { version: 0x0901, name: 0x0902, vendor: 0x0903 } as const;

export const DEVICE_KEYS = {
  text: { name: 0x102b, vendor: 0x102c, driver: 0x102d, version: 0x102f, extensions: 0x1030 },
  bytes: { type: 0x1000, vendorId: 0x1001, computeUnits: 0x1002, globalMemory: 0x101f, localMemory: 0x1023 },
} as const;

/** By the extension that offers them. */
export const VENDOR_KEYS = {
  cl_khr_device_uuid: { uuid: 0x106a },
  cl_khr_pci_bus_info: { address: 0x410f },
  cl_amd_device_attribute_query: { topology: 0x4037 },
  cl_nv_device_attribute_query: { bus: 0x4008, slot: 0x4009, domain: 0x400a },
} as const;
