import type { Attribute } from "./facts.js";

/** The attributes that an analysis looks up: each one's key, and the name that is shown. */
export const ATTRIBUTES = {
  firmware: "firmware version",
  vbios: "VBIOS version",
  gspFirmware: "GSP firmware version",
  inforom: "InfoROM version",
  partNumber: "Board part number",
  driveModel: "drive model",
  bios: "BIOS version",
  nvidiaDriver: "NVIDIA driver version",
  rack: "Chassis serial number",
  npuHealth: "Health",
  npuNetwork: "Network port",
} as const;

export type AttributeKey = keyof typeof ATTRIBUTES;

export function attributeOf({ attributes }: { attributes?: Attribute[] }, key: AttributeKey): string | undefined {
  return attributes?.find(({ name }) => name === ATTRIBUTES[key])?.value?.toString();
}
