import type { Cite } from "../model/citations.js";
import type { Facts } from "../model/facts.js";
import type { Rank, Traits } from "../model/reading.js";
import type { Snapshot, Source } from "../snapshot/snapshot.js";
import type { Redactor } from "./redaction/redactor.js";
import type { Span } from "./text/spans.js";

/** One kind of evidence. */
export interface SourceModule {
  kind: string;
  /** The format as its users call it: "nvidia-smi topo -m". */
  title: string;
  rank: Rank;
  traits?: Traits;
  /** For an importable format: whether this text is meant to be it, even if damaged. */
  recognise?(text: string): boolean;
  /** Where its output lies in a text that it recognises. Only that is stored; without this, all of it is. */
  find?(lines: string[]): Span[];
  /** Called only when the source has data. Throws `InputError` if that is damaged. */
  read(source: Source, snapshot: Snapshot, cite?: Cite): Facts;
  /** The source's data with stand-ins for its identifiers. Without this, redaction drops the source. */
  redact?(source: Source, redactor: Redactor): unknown;
}
