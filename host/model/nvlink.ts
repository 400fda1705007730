/** MB/s of one link, and how many links a GPU has at most. */
const NVLINK_GENERATIONS = [
  { models: /\bG?P100\b/, megabytes: 20_000, links: 4 },
  { models: /\bG?V100/, megabytes: 25_000, links: 6 },
  { models: /\b(A100|A800|A30)\b/, megabytes: 25_000, links: 12 },
  { models: /\bG?H(100|200|800|20)\b/, megabytes: 25_000, links: 18 },
  { models: /\bG?B[123]00\b/, megabytes: 50_000, links: 18 },
];

/** By a GPU's name. Graphics cards, which only a bridge joins, have none. */
export function nvlinkGeneration(model: string): { megabytes: number; links: number } | undefined {
  return NVLINK_GENERATIONS.find(({ models }) => models.test(model));
}
