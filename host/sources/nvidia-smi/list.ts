// `GPU 0: model` lines: nvidia-smi -L and nvlink, and what PyTorch, vLLM and SGLang put in a report.

import { normalizeAddress } from "../../model/address.js";
import { groupBy } from "../../model/collections.js";
import type { FabricLink, Facts, Part } from "../../model/facts.js";
import { AMD, NVIDIA } from "../../model/vendors.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { attribute, known, STATE, serial } from "../library/facts.js";
import type { Matched } from "../text/line-module.js";
import { lineModule } from "../text/line-module.js";
import { lineError } from "../text/paste.js";

const PRODUCT = String.raw`(?:NVIDIA|Tesla|GeForce|Quadro|GRID|TITAN|RTX|Graphics Device|AMD|Radeon|[AHLTV]\d{1,3}\b)[\w ./-]{0,50}?(?: \((?!UUID)[\w -]{1,20}\))?`;
const PATTERNS = {
  listed: /^GPU (?<numbers>\d{1,4}): (?<model>[\w ./()-]{1,70}?) \(UUID: (?<serial>[^\s)]{1,60})\)/i,
  named: new RegExp(
    String.raw`^(?:GPU models and configuration ?: )?GPU (?<numbers>\d{1,4}(?:,\d{1,4}){0,255}): (?<model>${PRODUCT})$`,
    "i",
  ),
  // SGLang's numbers are CUDA's, and this line tells its lines from the others.
  capability: /^GPU [\d,]{1,1024} Compute Capability: [\d.]{1,8}/i,
  mig: /^MIG [\w.+-]{1,20} Device \d+:/i,
  up: /^Link (?<link>\d{1,3}): (?<speed>\d{1,4}(?:\.\d{1,4})?) GB\/s/i,
  down: /^Link (?<link>\d{1,3}): <inactive>/i,
  allDown: /^NVML: Unable to retrieve NVLink information as all links are inactive/i,
  remote: /^Link (?<link>\d{1,3}): Remote Device (?<address>[\da-f:.]{7,20}): Link \d+/i,
  counter: /^Link (?<link>\d{1,3}): (?<counter>Replay|Recovery|CRC) Errors: (?<count>\d{1,15})/i,
};

interface Gpu {
  part: Part;
  line: number;
  /** By link. False is down. */
  states: Map<string, number | false>;
  remotes: Map<string, string>;
  counters: Map<string, number>;
  isAllDown?: boolean;
}

function gather(lines: Matched<keyof typeof PATTERNS>[]): Gpu[] {
  const gpus = new Map<number, Gpu>();
  const areCudas =
    lines.some(({ key, values }) => key === "capability" || values.numbers?.includes(",")) &&
    !lines.some(({ key }) => key === "listed");
  let gpu: Gpu | undefined;
  for (const { key, values, line, cite } of lines) {
    for (const number of values.numbers?.split(",").map(Number) ?? []) {
      const { model } = values;
      const vendor = /^(AMD|Radeon)/i.test(model) ? AMD : NVIDIA;
      const uuid = serial(/^(?:GPU-)?([\da-f]{8}-[\da-f-]{27})$/i.exec(values.serial ?? "")?.[1]);
      const part: Part = {
        id: `GPU${number}`,
        type: "device",
        kind: "gpu",
        vendor: vendor.id,
        model,
        indices: { [areCudas ? "cuda" : vendor.indices[0]]: number },
      };
      gpu = gpus.get(number) ?? { part, line, states: new Map(), remotes: new Map(), counters: new Map() };
      if (gpu.part.model !== model || (uuid && (gpu.part.serials?.uuid ?? uuid) !== uuid))
        throw lineError(line, `GPU ${number} is another GPU on line ${gpu.line}`);
      gpu.part.serials ??= known({ uuid });
      enforceLimit("libraryDevices", gpus.set(number, gpu).size, "GPUs");
      cite(part.id, "model", "indices", "serials");
    }
    if (!gpu || values.numbers || key === "capability") continue;
    cite(
      gpu.part.id,
      key === "mig" ? "MIG mode" : key === "remote" ? "links" : "nvlinks",
      key === "counter" ? "NVLink errors" : "NVLinks down",
    );
    if (key === "mig") gpu.part.mig = true;
    else if (key === "allDown") gpu.isAllDown = true;
    else if (key === "remote") gpu.remotes.set(values.link, values.address);
    else if (key === "counter")
      gpu.counters.set(`${values.counter.toLowerCase()} ${values.link}`, Number(values.count));
    // Of two runs, the worse holds.
    else gpu.states.set(values.link, key === "up" && gpu.states.get(values.link) !== false && Number(values.speed));
  }
  return [...gpus.values()];
}

/** A GPU is never its own far end, so what all of them name is a switch. */
function remoteLinks({ part, remotes }: Gpu, all: Gpu[]): FabricLink[] {
  return [...groupBy(remotes.values(), (address) => address)].map(([address, { length }]) => {
    const isSwitch = all.every((other) => [...other.remotes.values()].includes(address));
    return {
      kind: "nvlink",
      from: part.id,
      far: isSwitch ? "switch" : "device",
      to: normalizeAddress(address),
      count: length,
    };
  });
}

function read(lines: Matched<keyof typeof PATTERNS>[]): Facts {
  const gpus = gather(lines);
  const notices: string[] = [];
  for (const { part, states, counters, isAllDown } of gpus) {
    const most = Math.max(...gpus.map((other) => (other.part.model === part.model ? other.states.size : 0)));
    const down = [...states].flatMap(([link, speed]) => (speed === false ? link : []));
    const sum = (wanted: RegExp): number =>
      [...counters].reduce((total, [name, count]) => total + (wanted.test(name) ? count : 0), 0);
    if (isAllDown) part.nvlinks = { total: most, active: 0 };
    else if (states.size < most && down.length === 0) notices.push(`the NVLinks of ${part.id} are cut off or left out`);
    else if (most > 0) part.nvlinks = { total: most, active: most - down.length };
    if (counters.size > 0) part.nvlinkErrors = { damaged: sum(/^(replay|crc)/), breaks: sum(/^recovery/) };
    part.attributes = [
      ...attribute("NVLinks down", down.join(", ") || undefined, STATE),
      ...attribute("MIG mode", part.mig ? "on" : undefined),
    ];
  }
  // One GPU alone may have been chosen with -i.
  const isWhole = gpus.length > 1 && gpus.every(({ part }, at) => part.indices?.nvml === at);
  return {
    parts: gpus.map(({ part }) => part),
    links: isWhole ? gpus.flatMap((gpu) => remoteLinks(gpu, gpus)) : [],
    lists: "some",
    filtered: !isWhole,
    notices,
  };
}

export const nvidiaSmiList = lineModule({
  kind: "nvidia-smi-list",
  title: "nvidia-smi -L and nvlink",
  savedAs: /nvidia-smi/,
  traits: { vendor: NVIDIA, listsAll: true },
  mark: /GPU[ \t]+\d[\d,]*:[ \t]/i,
  patterns: PATTERNS,
  opening: ["listed", "named"],
  reach: 12,
  read,
});
