import type { Facts } from "../../core/facts.js";
import type { Source } from "../../snapshot/snapshot.js";
import { Calls } from "../library/calls.js";
import type { SourceModule } from "../module.js";
import { type DeviceNode, readDeviceNodes } from "./devices.js";

function read(source: Source): Facts {
  const calls = new Calls(source);
  const node = (id: string): DeviceNode => ({
    id,
    // The first output is the property's type.
    values: (name) => calls.outputs("CM_Get_DevNode_PropertyW", id, name)?.slice(1) ?? [],
  });
  const located = calls.all("CM_Locate_DevNodeW").filter(({ code }) => code === 0);
  return readDeviceNodes(
    located.map(({ args }) => node(String(args[0]))),
    source.status === "ok",
  );
}

export const cfgmgr: SourceModule = { kind: "cfgmgr", title: "Windows Configuration Manager", rank: "kernel", read };
