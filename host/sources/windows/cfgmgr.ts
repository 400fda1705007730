import type { Cite } from "../../model/citations.js";
import type { Facts } from "../../model/facts.js";
import type { Snapshot } from "../../snapshot/generated/snapshot.js";
import type { Call, LibraryData, Source } from "../../snapshot/snapshot.js";
import { Calls } from "../library/calls.js";
import type { SourceModule } from "../module.js";
import type { Redactor } from "../redaction/redactor.js";
import { type DeviceNode, readDeviceNodes } from "./devices.js";
import { PROPERTY_KEYS } from "./properties.js";
import { redactValue } from "./redact.js";

function read(source: Source, _snapshot: Snapshot, cite?: Cite): Facts {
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
    cite,
  );
}

function redact(source: Source, redactor: Redactor): LibraryData {
  // A property that this release does not know could hold anything.
  const isKnown = ({ name, args }: Call): boolean =>
    name !== "CM_Get_DevNode_PropertyW" || Object.hasOwn(PROPERTY_KEYS, args[1]);
  const calls = (source.data as LibraryData).calls.filter(isKnown).map((call) => ({
    ...call,
    args: call.args.map((value) => redactValue(value, redactor)),
    ...(call.outputs && { outputs: call.outputs.map((value) => redactValue(value, redactor)) }),
  }));
  return { calls };
}

export const cfgmgr: SourceModule = {
  kind: "cfgmgr",
  title: "Windows Configuration Manager",
  rank: "kernel",
  read,
  redact,
};
