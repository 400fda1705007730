// From a snapshot's text to its matrix, validation included.
import koffi from "koffi";
import { matrix, open, serializeSnapshot } from "../../dist/node.js";
import { snapshotOf } from "../support/machines/sysfs.js";
import { race, row } from "./measure.js";
import { bigServer, hwloc, hwlocXml } from "./server.js";

export const needs = [hwloc];

const KEEP_ALL = 0;

function hwlocLoader(xml) {
  const library = koffi.load("libhwloc.so.15");
  const init = library.func("int hwloc_topology_init(_Out_ void **)");
  const setXml = library.func("int hwloc_topology_set_xml(void *, const char *)");
  const keepIo = library.func("int hwloc_topology_set_io_types_filter(void *, int)");
  const load = library.func("int hwloc_topology_load(void *)");
  const destroy = library.func("void hwloc_topology_destroy(void *)");
  return () => {
    const topology = [null];
    if (init(topology) || setXml(topology[0], xml) || keepIo(topology[0], KEEP_ALL) || load(topology[0])) {
      throw new Error("libhwloc did not load the XML");
    }
    destroy(topology[0]);
  };
}

export function measure() {
  const server = bigServer();
  const text = serializeSnapshot(snapshotOf(server));
  const contenders = [() => matrix(open(text)), () => JSON.parse(text), hwlocLoader(hwlocXml(server))];
  const [ours, parse, library] = race(contenders, { rounds: 201, warmUp: 100 });
  const name = "text to matrix, 500 functions";
  return [row(name, ours, "`JSON.parse`", parse, 3), row(name, ours, "libhwloc loading its XML", library, null)];
}
