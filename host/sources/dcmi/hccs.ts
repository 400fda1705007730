// Each NPU's HCCS links, as `npu-smi info -t hccs` decodes them.
import type { Calls } from "../library/calls.js";
import { attribute, known, STATE } from "../library/facts.js";
import type { Chip } from "./chips.js";
import { HCCS_LANES, HCCS_STATUS } from "./constants.js";

/** By bits 10:9 of a link's word. */
const LANES = [0, 1, 4, 2];
const [MOST_LINKS, LINK_LAYER_UP, LANE_GIGABITS] = [16, 3, 56];
const TOPICS = ["HCCS health", "HCCS lanes", "HCCS speed"];

export function readHccs(calls: Calls, chips: Chip[]): void {
  const answers = chips.map(({ key, part }) => {
    const { cited } = calls.about(part.id);
    const ask = ({ query, bytes }: typeof HCCS_STATUS) => calls.struct(bytes, "dcmi_get_device_info", ...key, ...query);
    return cited(TOPICS, { part, status: ask(HCCS_STATUS), links: ask(HCCS_LANES) });
  });
  // Older drivers leave the link layer's word at zero.
  const tellsLinkLayer = answers.some(({ status }) => status?.u32(4));
  for (const { part, status, links } of answers) {
    const hccsHealthy = status && status.u32(0) === 0 && (!tellsLinkLayer || status.u32(4) === LINK_LAYER_UP);
    // There is a word for each bit that is set, with no gaps.
    const bits = [...(links?.u32(0) ?? 0).toString(2).slice(-MOST_LINKS)].filter((bit) => bit === "1");
    const hccsLanes = links && bits.map((_, at) => LANES[(links.u32(4 + 4 * at) >> 9) & 3]);
    part.npu = known({ ...part.npu, hccsHealthy, hccsLanes });
    const speeds = hccsLanes?.map((lanes) => lanes * LANE_GIGABITS);
    part.attributes?.push(
      ...attribute(TOPICS[0], status && (hccsHealthy ? "OK" : "not OK"), STATE),
      ...attribute(TOPICS[1], hccsLanes?.join(", ") || undefined, STATE),
      ...attribute(TOPICS[2], speeds?.join(", ") || undefined, { ...STATE, unit: "Gb/s" }),
    );
  }
}
