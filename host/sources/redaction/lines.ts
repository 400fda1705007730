/** Stands where a paste had prompts, comments or another tool's output. */
export const REMOVED = "(removed)";

/** The text with each line changed by `edit`, or removed where that gives nothing. Blank lines and numbering stay. */
export function editLines(text: string, edit: (line: string, index: number) => string | undefined): string {
  return text
    .split("\n")
    .map((line, index) => edit(line, index) ?? (line.trim() && REMOVED))
    .join("\n");
}
