import { normalizeAddress } from "../../model/address.js";
import type { Attribute, Part } from "../../model/facts.js";
import { describePodPosition } from "../../model/pods.js";
import type { Calls } from "../library/calls.js";
import { ACL_ERRORS, NOT_SUPPORTED, whyNot } from "../library/errors.js";
import { attribute, known, STATE, serial } from "../library/facts.js";
import { DEVICE_ATTRIBUTES, type DeviceAttribute } from "./attributes.js";

/** A runtime gives one of these for an attribute that is newer than itself. */
const INVALID_ARGUMENT = [100000, 107000];

function readAttribute(calls: Calls, device: number, definition: DeviceAttribute): Attribute {
  const { id, name, unit, meanings } = definition;
  const state = definition.identifies;
  const value = calls.wideNumber("aclrtGetDeviceInfo", device, id);
  if (value !== undefined && (value !== 0 || !definition.zeroIsUnsupported)) {
    const exact = Number.isSafeInteger(value) ? value : (calls.text("aclrtGetDeviceInfo", device, id) as string);
    return known({ name, value: exact, unit, note: meanings?.[value], state }) as Attribute;
  }
  const call = calls.get("aclrtGetDeviceInfo", device, id);
  const unsupported = value === 0 || INVALID_ARGUMENT.includes(call?.code as number);
  return known({ name, value: null, note: unsupported ? NOT_SUPPORTED : whyNot(call, ACL_ERRORS), state }) as Attribute;
}

/** The NPU of one user id. `logical` is used if the runtime is too old to say. */
export function readNpu(calls: Calls, device: number, logical: number | undefined): Part {
  const { cited } = calls.about(`acl:${device}`);
  const attributes = DEVICE_ATTRIBUTES.map((definition) => {
    const { name, topics = [], fields } = definition;
    const read = readAttribute(calls, device, definition);
    return cited(
      [name, ...topics],
      read,
      fields && typeof read.value === "number" ? [read.value >>> 0, fields] : undefined,
    );
  });
  const numberOf = (name: string): number | undefined => {
    const { value } = attributes.find((one) => one.name === name) as Attribute;
    return typeof value === "number" ? value : undefined;
  };
  // The driver's ids are 32 bits wide, and may come widened with their sign.
  const id = (name: string): number | undefined => {
    const value = numberOf(name);
    return value === undefined ? undefined : value >>> 0;
  };
  const virtual = numberOf("IS_VIRTUAL");
  const npu = known({
    chip: id("PHY_CHIP_ID"),
    smp: id("SMP_ID"),
    pod: id("SUPER_POD_ID"),
    server: id("SUPER_POD_SERVER_ID"),
    sdid: id("SUPER_POD_DEVICE_ID"),
    chassis: id("SUPER_POD_CHASSIS_ID"),
    virtual: virtual === undefined ? undefined : virtual === 1,
  });
  const physical = ["aclrtGetPhyDevIdByUserDevId", "aclrtGetPhyDevIdByLogicDevId"].map((name) =>
    cited(["indices"], calls.number(name, device)),
  );
  return known<Part>({
    id: `acl:${device}`,
    type: "device",
    kind: "npu",
    address: normalizeAddress(cited(["address"], calls.text("aclrtDeviceGetPCIBusId", device)) ?? ""),
    serials: known({ uuid: serial(cited(["serials"], calls.struct(16, "aclrtDeviceGetUuid", device))?.uuid()) }),
    indices: known({
      acl: device,
      aclLogical: cited(["indices"], calls.number("aclrtGetLogicDevIdByUserDevId", device)) ?? logical,
      aclPhysical: physical[0] ?? physical[1],
    }),
    memoryBytes: numberOf("TOTAL_GLOBAL_MEM_SIZE"),
    npu,
    attributes: [...attributes, ...attribute("SuperPoD position", npu && describePodPosition(npu), STATE)],
  }) as Part;
}
