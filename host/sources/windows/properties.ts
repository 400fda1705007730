const DEVICE = "a45c254e-df1c-4efd-8020-67d146a850e0";
const RELATIONS = "4340a6c5-93fa-4706-972c-7b648008a5a7";
const LOCALITY = "540b947e-8b40-45bc-a8a2-6a0b894cbda2";
const PCI_DEVICE = "3ab22e31-8264-4b4e-9af5-a8d2d8e33e62";

/** The properties that are collected, each with its set, id (devpkey.h, pciprop.h) and topic. The script asks for the same. */
export const PROPERTY_KEYS = {
  DEVPKEY_Device_DeviceDesc: [DEVICE, 2, "model"],
  DEVPKEY_Device_CompatibleIds: [DEVICE, 4, "class"],
  DEVPKEY_Device_UINumber: [DEVICE, 18, "slot"],
  DEVPKEY_Device_BusNumber: [DEVICE, 23, "address"],
  DEVPKEY_Device_Address: [DEVICE, 30, "address"],
  DEVPKEY_Device_LocationPaths: [DEVICE, 37],
  DEVPKEY_Device_ProblemCode: [RELATIONS, 3, "Windows problem code"],
  DEVPKEY_Device_Parent: [RELATIONS, 8],
  DEVPKEY_Device_Numa_Node: [LOCALITY, 3, "numa"],
  DEVPKEY_PciDevice_DeviceType: [PCI_DEVICE, 1, "role"],
  DEVPKEY_PciDevice_BaseClass: [PCI_DEVICE, 3, "class"],
  DEVPKEY_PciDevice_SubClass: [PCI_DEVICE, 4, "class"],
  DEVPKEY_PciDevice_ProgIf: [PCI_DEVICE, 5],
  DEVPKEY_PciDevice_CurrentLinkSpeed: [PCI_DEVICE, 9, "link"],
  DEVPKEY_PciDevice_CurrentLinkWidth: [PCI_DEVICE, 10, "link"],
  DEVPKEY_PciDevice_MaxLinkSpeed: [PCI_DEVICE, 11, "linkLimit"],
  DEVPKEY_PciDevice_MaxLinkWidth: [PCI_DEVICE, 12, "linkLimit"],
} as const;

export type PropertyName = keyof typeof PROPERTY_KEYS;

export function isPciInstance(id: string): boolean {
  return /^PCI\\/i.test(id);
}
