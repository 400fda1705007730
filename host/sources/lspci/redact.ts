import { formatAddress, hex } from "../../model/address.js";
import { redactConfig } from "../redaction/config-space.js";
import type { Redactor } from "../redaction/redactor.js";
import { type Block, readBlocks } from "./blocks.js";
import { ELISION } from "./filter.js";

function redactBlock(
  { address, title, details, bytes, closed, filtered }: Block,
  previous: Block | undefined,
  redactor: Redactor,
): string[] {
  const spelled = address && formatAddress(address);
  const [config] = bytes ? redactConfig([{ offset: 0, bytes }], redactor) : [];
  // A title alone would make the block above look whole, where that was cut off.
  const needsPrompt = title === undefined || filtered !== (previous?.filtered ?? false) || previous?.closed === false;
  return [
    ...(needsPrompt
      ? [`$ lspci${title === undefined && spelled ? ` -s ${spelled}` : ""}${filtered ? " | grep" : ""}`]
      : []),
    ...(title === undefined ? [] : [`${spelled} ${redactor.shapes(title)}`]),
    ...(details.match(/.+/g) ?? []).map((line) => {
      const [, label, value] = /^(\[\w\w\] [^:]*: ?)(.*)/.exec(line) ?? [];
      return `\t${label ? label + redactor.serial(value) : redactor.shapes(line)}`;
    }),
    ...(config?.bytes.match(/.{32}/g) ?? []).map((row, at) => `${hex(at * 16, 2)}:${row.replace(/../g, " $&")}`),
    ...(closed ? [""] : []),
  ];
}

/** Written anew from what was read, so nothing that was pasted around it or within it stays. */
export function redactListing(text: string, redactor: Redactor): string {
  const { blocks, damage } = readBlocks(text);
  const marks = [...(damage ? ["00:00.0 (damaged)"] : []), ...(ELISION.test(text) ? ["..."] : [])];
  const lines = blocks.flatMap((block, at) => redactBlock(block, blocks[at - 1], redactor));
  return `${[...marks, ...lines].join("\n")}\n`;
}
