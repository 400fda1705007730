import { InputError } from "../../snapshot/errors.js";
import { parseJson } from "../../snapshot/validate.js";
import { checkDevices, devicesFromHicr, deviceToHicr, isEntry, type TopologyDevice } from "../../sources/hicr/json.js";

const FORMAT = "hopscope-topology";
const VERSION = 1;

/** A copy through JSON that nothing can change, so a topology equals what it serializes to. */
function frozenCopy<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (_key, item) => Object.freeze(item));
}

/** Devices, each with compute resources and memory spaces. Read-only. */
export class Topology {
  readonly devices: readonly TopologyDevice[];
  /** Free-form, as in HiCR; null when there is none. */
  readonly metadata: unknown;
  /** Why devices may be missing: a library that is absent, failed or hung. */
  readonly notices: readonly string[];

  constructor(devices: readonly TopologyDevice[] = [], metadata: unknown = null, notices: readonly string[] = []) {
    this.devices = frozenCopy(checkDevices(devices));
    this.metadata = frozenCopy(metadata);
    this.notices = frozenCopy(notices);
    Object.freeze(this);
  }

  /** A new topology with the others' devices appended. As in HiCR, duplicates stay. The first metadata is kept. */
  merge(...others: Topology[]): Topology {
    const all = [this, ...others];
    return new Topology(
      all.flatMap(({ devices }) => devices),
      all.find(({ metadata }) => metadata !== null)?.metadata,
      [...new Set(all.flatMap(({ notices }) => notices))],
    );
  }

  /** What `JSON.stringify` writes. */
  toJSON(): object {
    return { format: FORMAT, version: VERSION, devices: this.devices, metadata: this.metadata, notices: this.notices };
  }

  /** The same in HiCR's own JSON, which has no place for notices. */
  toHicr(): object {
    return { Devices: this.devices.map(deviceToHicr), Metadata: this.metadata };
  }
}

/** Reads either form of JSON, as text or parsed, and keeps every device. Throws `InputError`. */
export function deserializeTopology(json: string | object): Topology {
  const value = typeof json === "string" ? parseJson(json.replace(/^\uFEFF/, "")) : json;
  if (value instanceof Topology) return value;
  if (!isEntry(value) || value.format !== FORMAT) {
    return new Topology(devicesFromHicr(value), (value as { Metadata?: unknown }).Metadata);
  }
  if (value.version !== VERSION) {
    throw new InputError(`topology format version ${value.version} is not the one this release reads (${VERSION})`);
  }
  if (!Array.isArray(value.devices)) throw new InputError('not a valid topology: it has no list of "devices"');
  return new Topology(value.devices, value.metadata, Array.isArray(value.notices) ? value.notices.map(String) : []);
}
