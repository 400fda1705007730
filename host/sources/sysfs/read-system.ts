import type { Attribute, Cpu, Facts, NumaNode, SlotFact, SystemFacts } from "../../core/facts.js";
import type { SysfsData } from "../../snapshot/snapshot.js";
import { count } from "./read-function.js";
import { readDirectorySlot, readDmiSlot } from "./read-slots.js";
import type { Strings } from "./recorder.js";
import { CPUS, DMI, NODES, SLOTS } from "./walk-system.js";

/** For processors with no hypervisor flag. EC2 calls its bare-metal types `*.metal`. */
const GUEST_MODEL = /^(QEMU|VMware|Xen|innotek|Parallels|Microsoft Corporation Virtual|Amazon EC2 (?!.*metal))|KVM/;

function readNumaNode(files: Strings, id: number): NumaNode {
  const file = (name: string): string | undefined => files[`${NODES}/node${id}/${name}`]?.trim();
  const kilobytes = count(/MemTotal:\s+(\d+)/.exec(file("meminfo") ?? "")?.[1]);
  return {
    id,
    cpus: file("cpulist"),
    cpuMask: file("cpumap"),
    memoryBytes: kilobytes && kilobytes * 1024,
    distances: file("distance")?.split(/\s+/).map(Number),
  };
}

function readCpu(files: Strings, id: number): Cpu {
  const file = (name: string): number | undefined => count(files[`${CPUS}/cpu${id}/topology/${name}`]);
  // Core ids repeat between the dies of one package; a core's first thread does not.
  return { id, package: file("physical_package_id"), core: file("thread_siblings_list") ?? file("core_id") };
}

function readProcessor(files: Strings, model: string | undefined): Pick<SystemFacts, "processor" | "guest"> {
  const cpuinfo = files["proc/cpuinfo"] ?? "";
  const field = (pattern: RegExp): string | undefined => pattern.exec(cpuinfo)?.[1];
  const flags = field(/^flags\s*: (.*)$/m);
  const isGuest = flags?.includes(" hypervisor") || GUEST_MODEL.test(model ?? "");
  return {
    guest: isGuest || (flags || model ? false : undefined),
    processor: {
      arch: files["proc/sys/kernel/arch"]?.trim() ?? (flags ? "x86_64" : field(/^(CPU implementer)/m) && "aarch64"),
      vendor: field(/^vendor_id\s*: (.*)$/m),
      family: count(field(/^cpu family\s*: (.*)$/m)),
      model: count(field(/^model\s*: (.*)$/m)),
    },
  };
}

/** What the files outside the PCI functions say. */
export function readSystem({ files, binaries = {} }: SysfsData): Pick<Facts, "system" | "slots" | "attributes"> {
  const nodeIds = new Set<number>();
  const cpuIds: number[] = [];
  const slots: (SlotFact | undefined)[] = Object.values(binaries).map(readDmiSlot);
  const modules = new Map<string, string | null>();
  for (const path in files) {
    if (path.startsWith(CPUS)) {
      if (path.endsWith("/physical_package_id")) cpuIds.push(Number.parseInt(path.slice(CPUS.length + 4), 10));
    } else if (path.startsWith(`${NODES}/node`)) nodeIds.add(Number.parseInt(path.slice(NODES.length + 5), 10));
    else if (path.startsWith(SLOTS)) slots.push(readDirectorySlot(path.split("/")[4], files[path]));
    else if (path.startsWith("sys/module/") && path.endsWith("/")) {
      modules.set(path.split("/")[2], files[`${path}version`]?.trim() ?? null);
    }
  }
  const dmi = (name: string): string | undefined => files[`${DMI}/${name}`]?.trim();
  const model = [dmi("sys_vendor"), dmi("product_name")].filter(Boolean).join(" ") || undefined;
  const versions: [string, string | null | undefined][] = [
    ["BIOS version", dmi("bios_version")],
    ...[...modules].map(([name, version]): [string, string | null] => [`${name} module version`, version]),
  ];
  const ascending = (a: number, b: number): number => a - b;
  return {
    slots: slots.filter((slot) => slot !== undefined),
    attributes: versions.flatMap(([name, value]): Attribute[] => (value ? [{ name, value }] : [])),
    system: {
      model,
      ...readProcessor(files, model),
      numaNodes: nodeIds.size > 0 ? [...nodeIds].sort(ascending).map((id) => readNumaNode(files, id)) : undefined,
      cpus: cpuIds.length > 0 ? cpuIds.sort(ascending).map((id) => readCpu(files, id)) : undefined,
      modules: modules.size > 0 ? Object.fromEntries(modules) : undefined,
    },
  };
}
