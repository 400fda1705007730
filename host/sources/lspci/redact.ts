import { formatAddress, hex } from "../../model/address.js";
import { redactConfig } from "../redaction/config-space.js";
import type { Redactor } from "../redaction/redactor.js";
import { type Block, readBlocks } from "./blocks.js";
import { ELISION, keepingFilter } from "./filter.js";

function redactBlock({ address, title, details, bytes, closed }: Block, redactor: Redactor): string[] {
  const spelled = address && formatAddress(address);
  const [config] = bytes ? redactConfig([{ offset: 0, bytes }], redactor) : [];
  return [
    title === undefined ? `$ lspci${spelled ? ` -s ${spelled}` : ""}` : `${spelled} ${redactor.shapes(title)}`,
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
  return keepingFilter(text, `${[...marks, ...blocks.flatMap((block) => redactBlock(block, redactor))].join("\n")}\n`);
}
