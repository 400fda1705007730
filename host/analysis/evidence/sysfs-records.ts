import type { Part } from "../../model/facts.js";
import type { SysfsData } from "../../snapshot/snapshot.js";
import { readDmiSlot } from "../../sources/sysfs/read-slots.js";
import { IOMMU_GROUPS, SLOTS } from "../../sources/sysfs/walk-system.js";
import type { TaggedRecord } from "./types.js";

const record = (path: string, raw: string, tag: string): TaggedRecord => ({
  tag,
  location: `/${path}`,
  raw: raw.trimEnd(),
});

function slotRecords({ files, binaries = {} }: SysfsData, address: string): TaggedRecord[] {
  const device = address.split(".")[0];
  return [
    ...Object.entries(files).filter(([path, text]) => path.startsWith(`${SLOTS}/`) && text.trim() === device),
    ...Object.entries(binaries).filter(([, raw]) => readDmiSlot(raw)?.address === address),
  ].map(([path, raw]) => record(path, raw, "physical slot"));
}

/** KFD knows a GPU by its bus, device and function in one number. */
function kfdRecords({ files }: SysfsData, address: string): TaggedRecord[] {
  const [domain, bus, device, fn] = address.split(/[:.]/).map((field) => Number.parseInt(field, 16));
  const isOwn = (text: string): boolean =>
    text.includes(`location_id ${(bus << 8) | (device << 3) | fn}\n`) &&
    Number(/^domain (\d+)/m.exec(text)?.[1] ?? 0) === domain;
  const kfd = Object.entries(files).filter(([path]) => path.includes("/kfd/"));
  const folders = kfd.filter(([, text]) => isOwn(text)).map(([path]) => path.replace(/properties$/, ""));
  return kfd
    .filter(([path]) => folders.some((folder) => path.startsWith(folder)))
    .map(([path, text]) => record(path, text, path.includes("_links/") ? "xgmi" : "kfd node"));
}

export function sysfsRecords(data: SysfsData, { id, type, address, iommuGroup }: Part): TaggedRecord[] {
  if (type === "device") return kfdRecords(data, address as string);
  if (type === "host-bridge") {
    const own = Object.entries(data.files).filter(([path]) => path.includes(`/${id}/`));
    return own.map(([path, text]) => record(path, text, path.slice(path.indexOf(id) + id.length + 1)));
  }
  const entry = data.functions.find(({ path }) => path.endsWith(`/${id}`));
  if (!entry) return [];
  const within = (name: string, raw: string): TaggedRecord => record(`${entry.path}/${name}`, raw, name);
  const iommuType = `${IOMMU_GROUPS}/${iommuGroup}/type`;
  return [
    record(entry.path, "a folder", "address"),
    ...Object.entries(entry.files).map(([name, text]) => within(name, name.endsWith("/") ? "a folder" : text)),
    ...Object.entries(entry.links ?? {}).map(([name, target]) => within(name, `a link to ${target}`)),
    ...(entry.vpd ? [within("vpd", entry.vpd)] : []),
    ...(entry.configStop ? [within("config", `reading stopped: ${entry.configStop}`)] : []),
    ...(iommuType in data.files ? [record(iommuType, data.files[iommuType], "iommu_group")] : []),
    ...Object.entries(data.errors)
      .filter(([path]) => path.startsWith(`${entry.path}/`) && !/^[\da-f]+:/.test(path.slice(entry.path.length + 1)))
      .map(([path, error]) => record(path, `could not be read: ${error}`, path.slice(entry.path.length + 1))),
    ...slotRecords(data, id),
  ];
}
