// ibnetdiscover's topology file: a record for each node, with a line for each of its cables.

import { lineError } from "../text/paste.js";
import { damaged, type End, type Format, toGuid } from "./cables.js";
import { rateOf } from "./rates.js";

const RECORD = /^\s*(?:Switch|Ca|Hca|Rt)\s+\d+\s+"([SHR])-([\da-f]{1,16})"[^#]*(?:#[^"]*"(.*)")?/i;
/** With -g, a port of a chassis also has the number that is printed on it: `[13][ext 6]`. */
const END = String.raw`\[(\d{1,3})\](?:\[ext \d+\])?\s*(?:\(([\da-f]{1,16})\))?`;
const CABLE = new RegExp(
  String.raw`^\s*${END}\s*"([SHR])-([\da-f]{1,16})"${END}\s*#[^"]*"(.*)"\s+lid\s+\d+\s+(\d+|\?+)x?(\S*)`,
  "i",
);
const MEANT = /^\s*(\[\d+\](\s*"|\(|\[|\s*$)|(Switch|Ca)\s+\d+\s+")/i;

function endOf(type: string, node: string, portGuid: string | undefined, port: string, description: string): End {
  return type === "S" || type === "s"
    ? { isSwitch: true, guid: node, port: Number(port), description }
    : { isSwitch: false, guid: portGuid ? toGuid(portGuid) : null, nodeGuid: node, port: Number(port), description };
}

export const ibnetdiscover: Format = {
  mark: /\b(?:Switch|Ca)[^\S\n]+\d+[^\S\n]+"[SH]-[\da-f]{16}"/i,
  lines: [
    { pattern: CABLE, guids: [2, 4, 6], descriptions: [7] },
    { pattern: RECORD, guids: [2], descriptions: [3] },
  ],
  read(lines, cables) {
    let record: { type: string; guid: string; description: string } | undefined;
    for (let at = 0; at < lines.length; at++) {
      const line = lines[at];
      const cable = CABLE.exec(line);
      if (cable) {
        if (!record) throw lineError(at + 1, "a cable comes before any switch or adapter, so the start is cut off");
        const near = endOf(record.type, record.guid, cable[2], cable[1], record.description);
        const far = endOf(cable[3], toGuid(cable[4]), cable[6], cable[5], cable[7]);
        cables.add(near, far, { rate: rateOf(cable[8], cable[9]) }, at + 1);
        continue;
      }
      const head = RECORD.exec(line);
      if (head) {
        record = { type: head[1].toUpperCase(), guid: toGuid(head[2]), description: head[3] ?? "" };
        if (record.type === "S") cables.addSwitch(record);
      } else if (MEANT.test(line)) throw damaged(at + 1, line);
    }
  },
};
