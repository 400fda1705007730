// `ibnetdiscover -p`: a line for each port, with or without a cable.

import { type Device, damaged, type Format, switchesByDigits, toGuid } from "./cables.js";
import { rateOf } from "./rates.js";

const END = String.raw`(SW|CA|RT)\s+\d+\s+(\d{1,3})\s+0x([\da-f]{16})`;
const PORT = new RegExp(
  String.raw`^\s*${END}\s+(\d+|\?+)x?\s+(\S+)\s+(?:-\s+${END}\s+\(\s*'(.*?)'\s+-\s+'(.*)'\s*\)|'(.*)')`,
  "i",
);
const MEANT = /^\s*(SW|CA|RT)\s+\d+(\s|$)/i;

export const portList: Format = {
  mark: /\b(?:SW|CA)[^\S\n]+\d+[^\S\n]+\d+[^\S\n]+0x[\da-f]{16}[^\S\n]/i,
  lines: [{ pattern: PORT, guids: [3, 8], descriptions: [9, 10, 11] }],
  reader(cables) {
    const switchOf = switchesByDigits();
    const deviceOf = (type: string, digits: string, description: string): Device =>
      type[0] === "S" || type[0] === "s"
        ? switchOf(digits, description)
        : { isSwitch: false, guid: toGuid(digits), description };
    const read = (text: string, number: number): void => {
      const port = PORT.exec(text);
      if (!port && MEANT.test(text)) throw damaged(number, text);
      // An empty port has a rate too, which means nothing.
      if (!port?.[6]) return;
      cables.add({
        near: deviceOf(port[1], port[3], port[9]),
        nearPort: Number(port[2]),
        far: deviceOf(port[6], port[8], port[10]),
        farPort: Number(port[7]),
        link: { rate: rateOf(port[4], port[5]) },
        number,
      });
    };
    return { read };
  },
};
