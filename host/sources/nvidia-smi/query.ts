// `nvidia-smi -q`, as text or XML. It prints NVML's answers, so its facts are named as NVML's are.

import { normalizeAddress } from "../../model/address.js";
import { ATTRIBUTES } from "../../model/attributes.js";
import type { Cite } from "../../model/citations.js";
import { hasMembership } from "../../model/fabric.js";
import type { FabricFacts, Facts, Part } from "../../model/facts.js";
import { GIGATRANSFERS } from "../../model/link-speed.js";
import { NVIDIA } from "../../model/vendors.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { NVML_ERRORS, NVML_RESET_REQUIRED } from "../library/errors.js";
import { attribute, known, STATE, serial } from "../library/facts.js";
import type { SourceModule } from "../module.js";
import { fabricAttributes } from "../nvml/fabric.js";
import type { Redactor } from "../redaction/redactor.js";
import { textModule } from "../text/module.js";
import { excerpt, lineError } from "../text/paste.js";
import type { Span } from "../text/spans.js";
import { spansWhere } from "../text/spans.js";
import type { XmlElement } from "../text/xml.js";
import { parseXml, xmlDocument } from "../text/xml.js";

/** Each field's name in the text (after its heading, where names repeat), its name in XML, and what it is cited for. */
const FIELDS = {
  driver: ["Driver Version", "driver_version"],
  attached: ["Attached GPUs", "attached_gpus"],
  model: ["Product Name", "product_name", "model"],
  mig: ["MIG Mode/Current", "mig_mode/current_mig", "MIG mode"],
  board: ["Serial Number", "serial", "serials"],
  uuid: ["GPU UUID", "uuid", "serials"],
  minor: ["Minor Number", "minor_number", "indices"],
  vbios: ["VBIOS Version", "vbios_version", ATTRIBUTES.vbios],
  partNumber: ["Board Part Number", "board_part_number", ATTRIBUTES.partNumber],
  rack: ["Chassis Serial Number", "chassis_serial_number", ATTRIBUTES.rack],
  inforom: ["Image Version", "img_version", ATTRIBUTES.inforom],
  gsp: ["GSP Firmware Version", "gsp_firmware_version", ATTRIBUTES.gspFirmware],
  ids: ["Device Id", "pci_device_id", "ids"],
  slotSpeed: ["PCIe Generation/Max", "max_link_gen", "Highest PCIe generation in this slot"],
  speed: ["PCIe Generation/Current", "current_link_gen", "link"],
  maxSpeed: ["Device Max", "max_device_link_gen", "linkLimit"],
  maxWidth: ["Link Width/Max", "max_link_width", "linkLimit"],
  width: ["Link Width/Current", "current_link_width", "link"],
  replays: ["Replays Since Reset", "replay_counter", "PCIe replays"],
  memory: ["FB Memory Usage/Total", "gpu/fb_memory_usage/total", "memory"],
  state: ["Fabric/State", "fabric/state", "Fabric registration"],
  status: ["Fabric/Status", "fabric/status", "Fabric registration"],
  clique: ["CliqueId", "cliqueId", "fabric"],
  cluster: ["ClusterUUID", "clusterUuid", "fabric"],
  summary: ["Health/Summary", "health/summary", "Fabric health"],
  bandwidth: ["Health/Bandwidth", "health/bandwidth", "Fabric health"],
  recovering: ["Route Recovery in progress", "route_recovery_in_progress", "Fabric health"],
  badRoute: ["Route Unhealthy", "route_unhealthy", "Fabric health"],
  timedOut: ["Access Timeout Recovery", "access_timeout_recovery", "Fabric health"],
};
type Key = keyof typeof FIELDS;
const KEYS = Object.keys(FIELDS) as Key[];

const HEADING = /^[ \t]*GPU ([\da-f]{4,8}:[\da-f]{2}:[\da-f]{2}\.[0-7])[ \t]*$/im;
const PAIR = /^\s*(\w[^:]{0,60}?)\s+:\s*(.*)$/;
const XML = xmlDocument("nvidia_smi_log");
const UNKNOWN_ERROR = 999;

/** One GPU's fields, or with no address those above the first GPU. */
interface Section {
  address?: string;
  line: number;
  fields: Map<Key, { value: string; line: number }>;
}

function sectionsOf(text: string): Section[] {
  const head: Section = { line: 1, fields: new Map() };
  const sections = new Map<string | undefined, Section>([[undefined, head]]);
  let section = head;
  const begin = (spelled: string, line: number): void => {
    const address = normalizeAddress(spelled);
    if (!address) throw lineError(line, `${excerpt(spelled)} is not a PCI address`);
    // With `-l` it prints every GPU again and again; the last word holds.
    section = { address, line, fields: new Map() };
    sections.set(address, section);
    enforceLimit("libraryDevices", sections.size - 1, "GPUs");
  };
  const add = (path: string, form: 0 | 1, value: string, line: number): void => {
    const lower = path.toLowerCase();
    const key = KEYS.find((one) => lower.endsWith(`/${FIELDS[one][form].toLowerCase()}`));
    if (key && !section.fields.has(key)) section.fields.set(key, { value: value.trim().replace(/\s+/g, " "), line });
  };
  const visit = (element: XmlElement, above: string): void => {
    if (element.name === "gpu") begin(element.attributes.id ?? "", element.line);
    add(`${above}/${element.name}`, 1, element.text, element.line);
    for (const child of element.children) visit(child, `${above}/${element.name}`);
  };
  if (XML.recognise(text)) visit(parseXml(text, "nvidia_smi_log"), "");
  else {
    // Pastes lose indentation, so a field belongs to the last heading.
    let heading = "";
    for (const [index, line] of text.split("\n").entries()) {
      const [address, pair] = [HEADING.exec(line)?.[1], PAIR.exec(line)];
      if (address) begin(address, index + 1);
      else if (pair) add(`/${heading}/${pair[1]}`, 0, pair[2], index + 1);
      else if (/NVSMI LOG/i.test(line)) section = head;
      else heading = line.trim() || heading;
    }
  }
  return [...sections.values()];
}

function readFabric(text: (key: Key) => string | undefined): FabricFacts | undefined {
  const code = (key: Key, ...words: RegExp[]): number => words.findIndex((word) => word.test(text(key) ?? "")) + 1;
  const state = code("state", /^not started/i, /^in progress/i, /^completed/i);
  if (!state) return undefined;
  const truths = (["bandwidth", "recovering", "badRoute", "timedOut"] as const).map((key) =>
    code(key, /^(true|degraded)/i, /^(false|full)/i),
  );
  const condition = {
    state,
    // It prints an error's words, and not its code.
    status: /^success/i.test(text("status") ?? "success") ? 0 : UNKNOWN_ERROR,
    healthMask: truths.reduce((mask, truth, at) => mask | (truth << (2 * at)), 0),
    healthSummary: code("summary", /^healthy/i, /^unhealthy/i, /^limited/i),
  };
  const [cluster, clique] = [text("cluster")?.toLowerCase(), text("clique") ?? ""];
  if (!hasMembership({ cluster, ...condition })) return condition;
  return {
    via: "nvml",
    cluster,
    cliques: [/^\d+$/.test(clique) ? Number(clique) : null, null, null, null],
    ...condition,
  };
}

function readGpu({ address, fields }: Section, index: number | undefined): Part {
  // Any value may be an error's words instead.
  const text = (key: Key): string | undefined =>
    fields.get(key)?.value.match(/^(?!N\/A$|\[|.*\b(error|lost|permissions?|requires|deprecated|redacted)\b).+/i)?.[0];
  const number = (key: Key): number | undefined => wholeNumber(/^\d+/.exec(text(key) ?? "")?.[0]);
  const speed = (key: Key): number | undefined => (GIGATRANSFERS[(number(key) ?? 0) - 1] ? number(key) : undefined);
  const ids = /^(?:0x)?([\da-f]{4})([\da-f]{4})$/i.exec(text("ids") ?? "");
  const mig = text("mig") === undefined ? undefined : /^enabled/i.test(text("mig") as string);
  const fabric = readFabric((key) => (key === "status" ? fields.get(key)?.value : text(key)));
  const [isLost, needsReset] = [/GPU is lost/i, /requires reset/i].map((words) =>
    [...fields.values()].some(({ value }) => words.test(value)),
  );
  const megabytes = number("memory");
  return {
    id: address as string,
    type: "device",
    kind: "gpu",
    address,
    vendor: NVIDIA.id,
    device: ids ? Number.parseInt(ids[1], 16) : undefined,
    model: text("model"),
    lost: isLost || needsReset || undefined,
    lostBecause: needsReset && !isLost ? NVML_ERRORS[NVML_RESET_REQUIRED] : undefined,
    serials: known({ uuid: serial(text("uuid")?.replace(/^GPU-/i, "")), board: serial(text("board")) }),
    indices: known({ nvml: index, minor: number("minor") }),
    link: known({
      speed: speed("speed"),
      width: number("width") || undefined,
      maxSpeed: speed("maxSpeed"),
    }),
    linkLimit: known({ speed: speed("slotSpeed"), width: number("maxWidth") || undefined }),
    memoryBytes: megabytes && megabytes * 2 ** 20,
    mig,
    fabric,
    attributes: [
      ...(["partNumber", "vbios", "inforom", "gsp"] as const).flatMap((key) => attribute(FIELDS[key][2], text(key))),
      ...attribute(FIELDS.slotSpeed[2], number("slotSpeed")),
      ...attribute(FIELDS.replays[2], number("replays"), STATE),
      ...attribute(FIELDS.mig[2], mig === undefined ? undefined : mig ? "on" : "off"),
      ...attribute(ATTRIBUTES.rack, text("rack"), STATE),
      ...fabricAttributes(fabric),
    ],
  };
}

const wholeNumber = (digits?: string): number | undefined =>
  digits && digits.length < 16 ? Number(digits) : undefined;

function read(text: string, cite?: Cite): Facts {
  const [head, ...gpus] = sectionsOf(text);
  const attached = wholeNumber(head.fields.get("attached")?.value.match(/^\d+$/)?.[0]);
  // It prints no index. Order gives one, unless `-i` or a cut left GPUs out.
  const isWhole = attached === gpus.length;
  const lines = cite ? text.split("\n") : [];
  for (const { address = "", line, fields } of cite ? gpus : []) {
    cite?.(address, ["address"], line, lines[line - 1]);
    for (const [key, { line }] of fields) cite?.(address, FIELDS[key].slice(2), line, lines[line - 1]);
  }
  return {
    parts: gpus.map((gpu, index) => readGpu(gpu, isWhole ? index : undefined)),
    lists: "some",
    filtered: !isWhole,
    attributes: attribute(ATTRIBUTES.nvidiaDriver, head.fields.get("driver")?.value),
    notices:
      isWhole || attached === undefined
        ? []
        : [`nvidia-smi -q describes ${gpus.length} of the ${attached} attached GPUs`],
  };
}

/** Written anew as text, from the fields that are read. */
function redact(text: string, redactor: Redactor): string {
  const lines = sectionsOf(text).flatMap(({ address, fields }) => [
    address ? `GPU ${address}` : "==============NVSMI LOG==============",
    ...[...fields].map(([key, { value }]) => {
      const isSerial = ["board", "rack", "uuid", "cluster"].includes(key) && /\d/.test(value);
      return `${FIELDS[key][0].replace("/", "\n")} : ${isSerial ? redactor.serial(value) : redactor.shapes(value)}`;
    }),
  ]);
  return `${lines.join("\n")}\n`;
}

function find(lines: string[]): Span[] {
  const inXml = XML.find(lines);
  let isInside = false;
  return inXml.length > 0
    ? inXml
    : spansWhere(lines, (line) => {
        isInside =
          /NVSMI LOG/i.test(line) ||
          HEADING.test(line) ||
          (isInside && (PAIR.test(line) || /^\s*([a-z][\w ./()-]{0,60})?$/i.test(line.trimEnd())));
        return isInside;
      });
}

export const nvidiaSmiQuery: SourceModule = textModule({
  kind: "nvidia-smi-query",
  title: "nvidia-smi -q",
  savedAs: /nvidia-smi/,
  rank: "imported",
  traits: { vendor: NVIDIA, listsAll: true, probes: true, tellsRegistration: true, tellsCliques: true },
  recognise: (text) => HEADING.test(text) || XML.recognise(text),
  find,
  read,
  redact,
});
