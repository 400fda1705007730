// Every format lists a cable from both of its ends. This makes one of the two.

import type { Cabling, ListedCable, ListedPort, ListedSwitch, ListedTrunk } from "../../model/cabling.js";
import { isAggregationNode } from "../../model/cabling.js";
import { InputError } from "../../snapshot/errors.js";
import { enforceLimit } from "../../snapshot/limits.js";
import { excerpt, lineError } from "../text/paste.js";

export interface End {
  isSwitch: boolean;
  /** Of a switch, or of an adapter's port. */
  guid: string | null;
  nodeGuid?: string;
  /** Tells apart the switches whose GUIDs are not known. */
  key?: string;
  port: number;
  description: string;
}

export type Link = Pick<ListedCable, "rate" | "couldBe" | "isInactive">;

export interface Format {
  /** A line that this format alone has. */
  mark: RegExp;
  /** The lines that it understands, and the groups of each pattern that name somebody's things. */
  lines: { pattern: RegExp; guids: number[]; descriptions: number[] }[];
  read(lines: string[], cables: Cables): void;
}

export const toGuid = (digits: string): string => `0x${digits.toLowerCase().padStart(16, "0")}`;

export const damaged = (line: number, text: string): InputError =>
  lineError(line, `${excerpt(text)} is cut short, wrapped or damaged`);

interface Socket {
  cable: ListedTrunk | ListedPort;
  /** By the switch's own lines. */
  isListed: boolean;
}

export class Cables {
  private readonly switches: ListedSwitch[] = [];
  private readonly trunks: ListedTrunk[] = [];
  private readonly ports: ListedPort[] = [];
  private readonly indices = new Map<string | undefined, number>();
  private readonly sockets: Socket[][] = [];
  private hasDirectCables = false;

  addSwitch({ guid, key, description }: Pick<End, "guid" | "key" | "description">): number {
    let index = this.indices.get(guid ?? key);
    if (index === undefined) {
      index = this.switches.push({ guid, description: description.trim(), isWhole: true }) - 1;
      enforceLimit("switches", index + 1, "switches");
      this.indices.set(guid ?? key, index);
      this.sockets.push([]);
    }
    return index;
  }

  /** `near` is the end whose line this is. */
  add(near: End, far: End, link: Link, line: number): void {
    if (!near.isSwitch && !far.isSwitch) {
      this.hasDirectCables = true;
      return;
    }
    const [own, other] = near.isSwitch ? [near, far] : [far, near];
    const at = this.addSwitch(own);
    const peer = other.isSwitch ? this.addSwitch(other) : undefined;
    const known = this.sockets[at][own.port];
    if (known ? !this.leadsTo(known.cable, at, own, peer, other) : peer !== undefined && this.sockets[peer][other.port])
      throw lineError(
        line,
        `an earlier line has another cable at port ${own.port} of ${excerpt(own.description)} or at its far end; give each listing a file of its own`,
      );
    if (known) {
      known.isListed ||= near.isSwitch;
      known.cable.rate ??= link.rate;
      if ("guid" in known.cable) known.cable.guid ??= other.guid;
      return;
    }
    const { rate, couldBe, isInactive } = link;
    const { guid, nodeGuid = null, port, description } = other;
    let cable: Socket["cable"];
    if (peer === undefined) {
      cable = { switch: at, switchPort: own.port, rate, guid, nodeGuid, number: port, description: description.trim() };
      if (!isAggregationNode(description)) this.ports.push(cable);
    } else {
      cable = { switch: at, switchPort: own.port, rate, peer, peerPort: port };
      this.trunks.push(cable);
      this.sockets[peer][port] = { cable, isListed: false };
    }
    if (couldBe) cable.couldBe = couldBe;
    if (isInactive) cable.isInactive = true;
    this.sockets[at][own.port] = { cable, isListed: near.isSwitch };
  }

  private leadsTo(cable: Socket["cable"], at: number, own: End, peer: number | undefined, other: End): boolean {
    if ("guid" in cable) return peer === undefined && (!cable.guid || !other.guid || cable.guid === other.guid);
    return cable.switch === at && cable.switchPort === own.port
      ? cable.peer === peer && cable.peerPort === other.port
      : cable.switch === peer && cable.switchPort === other.port;
  }

  finish(name: string): Cabling {
    const { switches, trunks, ports, sockets, hasDirectCables } = this;
    if (trunks.length + ports.length === 0)
      throw new InputError(hasDirectCables ? "its adapters are joined with no switch" : "it lists no cable");
    for (const [at, own] of sockets.entries()) switches[at].isWhole = own.every(({ isListed }) => isListed);
    const notices = hasDirectCables ? [`${name}: left out the cables that join two adapters with no switch`] : [];
    return { name, switches, trunks, ports, notices };
  }
}
