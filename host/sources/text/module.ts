import type { Facts } from "../../core/facts.js";
import { enforceLimit } from "../../snapshot/limits.js";
import type { TextData } from "../../snapshot/snapshot.js";
import type { SourceModule } from "../module.js";
import { cleanPaste } from "./paste.js";

interface TextFormat extends Pick<SourceModule, "kind" | "title" | "rank"> {
  recognise(text: string): boolean;
  read(text: string): Facts;
}

/** The module for an importable format. The snapshot keeps the raw text; the format sees it cleaned. */
export function textModule(format: TextFormat): SourceModule {
  return {
    ...format,
    read(source): Facts {
      const facts = format.read(cleanPaste((source.data as TextData).text));
      enforceLimit("functions", facts.parts.length, "functions");
      return facts;
    },
  };
}
