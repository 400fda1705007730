// `ibnetdiscover -p`: a line for each port, with or without a cable.

import { damaged, type End, type Format, toGuid } from "./cables.js";
import { rateOf } from "./rates.js";

const END = String.raw`(SW|CA|RT)\s+\d+\s+(\d{1,3})\s+0x([\da-f]{16})`;
const PORT = new RegExp(
  String.raw`^\s*${END}\s+(\d+|\?+)x?\s+(\S+)\s+(?:-\s+${END}\s+\(\s*'(.*)'\s+-\s+'(.*)'\s*\)|'(.*)')`,
  "i",
);
const MEANT = /^\s*(SW|CA|RT)\s+\d+(\s|$)/i;

const endOf = (type: string, port: string, guid: string, description: string): End => ({
  isSwitch: type.toUpperCase() === "SW",
  guid: toGuid(guid),
  port: Number(port),
  description,
});

export const portList: Format = {
  mark: /\b(?:SW|CA)[^\S\n]+\d+[^\S\n]+\d+[^\S\n]+0x[\da-f]{16}[^\S\n]/i,
  lines: [{ pattern: PORT, guids: [3, 8], descriptions: [9, 10, 11] }],
  read(lines, cables) {
    for (let at = 0; at < lines.length; at++) {
      const port = PORT.exec(lines[at]);
      if (!port && MEANT.test(lines[at])) throw damaged(at + 1, lines[at]);
      // An empty port has a rate too, which means nothing.
      if (!port?.[6]) continue;
      const [near, far] = [endOf(port[1], port[2], port[3], port[9]), endOf(port[6], port[7], port[8], port[10])];
      cables.add(near, far, { rate: rateOf(port[4], port[5]) }, at + 1);
    }
  },
};
