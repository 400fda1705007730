// ibnetdiscover's topology file: a record for each node, with a line for each of its cables.

import { lineError } from "../text/paste.js";
import { type Device, damaged, type Format, switchesByDigits, toGuid } from "./cables.js";
import { rateOf } from "./rates.js";

const RECORD = /^\s*(?:Switch|Ca|Hca|Rt)\s+\d+\s+"([SHR])-([\da-f]{1,16})"[^#]*(?:#[^"]*"(.*)")?/i;
/** With -g, a port of a chassis also has the number that is printed on it: `[13][ext 6]`. */
const END = String.raw`\[(\d{1,3})\](?:\[ext \d+\])?\s*(?:\(([\da-f]{1,16})\))?`;
const CABLE = new RegExp(
  String.raw`^\s*${END}\s*"([SHR])-([\da-f]{1,16})"${END}\s*#[^"]*"(.*)"\s+lid\s+\d+\s+(\d+|\?+)x?(\S*)`,
  "i",
);
const MEANT = /^\s*(\[\d+\](\s*"|\(|\[|\s*$)|(Switch|Ca)\s+\d+\s+")/i;

const isSwitch = (type: string): boolean => type === "S" || type === "s";

const adapterPort = (nodeGuid: string, digits: string | undefined, description: string): Device => ({
  isSwitch: false,
  guid: digits ? toGuid(digits) : null,
  nodeGuid,
  description,
});

export const ibnetdiscover: Format = {
  mark: /\b(?:Switch|Ca)[^\S\n]+\d+[^\S\n]+"[SH]-[\da-f]{16}"/i,
  lines: [
    { pattern: CABLE, guids: [2, 4, 6], descriptions: [7] },
    { pattern: RECORD, guids: [2], descriptions: [3] },
  ],
  reader(cables) {
    const switchOf = switchesByDigits();
    let record: Device | undefined;
    const read = (text: string, number: number): void => {
      const cable = CABLE.exec(text);
      if (cable) {
        if (!record) throw lineError(number, "a cable comes before any switch or adapter, so the start is cut off");
        cables.add({
          near: record.isSwitch ? record : adapterPort(record.guid as string, cable[2], record.description),
          nearPort: Number(cable[1]),
          far: isSwitch(cable[3]) ? switchOf(cable[4], cable[7]) : adapterPort(toGuid(cable[4]), cable[6], cable[7]),
          farPort: Number(cable[5]),
          link: { rate: rateOf(cable[8], cable[9]) },
          number,
        });
        return;
      }
      const head = RECORD.exec(text);
      if (head) {
        record = { isSwitch: isSwitch(head[1]), guid: toGuid(head[2]), description: head[3] ?? "" };
        if (record.isSwitch) cables.addSwitch(record);
      } else if (MEANT.test(text)) throw damaged(number, text);
    };
    return { read };
  },
};
