export const isJsonLines = (name: string): boolean => /\.(jsonl|ndjson)$/i.test(name);
