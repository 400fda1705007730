import { partId } from "../known-parts";
import { Flag, NONE, Node, UNKNOWN } from "../layout";
import { Detail, Match } from "../layout-details";
import { Machine } from "../machine";
import { filled, mix, Table } from "../table";

/** Where a node sits below its parent, free of bus numbers. */
export function placeKey(machine: Machine, node: i32): i32 {
  const owner = machine.get(Node.PhysicalFunction, node);
  const spill = owner == NONE ? 0 : (machine.get(Node.Bus, node) - machine.get(Node.Bus, owner)) & 0xff;
  return (machine.get(Node.Devfn, node) & 0x1ff) | (spill << 9) | (machine.get(Node.Unit, node) << 17);
}

/** One of the two machines, and what each of its nodes is in the other. */
export class Side {
  partners: StaticArray<i32>;
  matches: StaticArray<i32>;
  /** The other machine's node with the same serial. */
  twins: StaticArray<i32>;
  /** A hash of each subtree's parts and their places, less virtual functions. */
  shapes: StaticArray<i64>;

  constructor(
    public machine: Machine,
    public details: Table,
    /** The `SeenBy` bits of the sources that list all their devices. */
    public wholeLists: i32,
  ) {
    this.partners = filled(machine.count, NONE);
    this.matches = filled(machine.count, UNKNOWN);
    this.twins = filled(machine.count, NONE);
    const shapes = new StaticArray<i64>(machine.count);
    for (let rank = machine.count - 1; rank >= 0; rank--) {
      const node = machine.atRank(rank);
      const parent = machine.parent(node);
      shapes[node] = mix(shapes[node], partId(machine, node));
      if (parent == NONE || machine.isVirtualFunction(node)) continue;
      shapes[parent] += mix(shapes[node], placeKey(machine, node));
    }
    this.shapes = shapes;
  }

  detail(column: Detail, node: i32): i32 {
    return this.details.get(column, node);
  }

  isMatched(node: i32): bool {
    return this.partners[node] != NONE;
  }

  /** Whether it is surely the same place or part in the other machine, and answers. */
  isComparable(node: i32): bool {
    return this.isMatched(node) && this.matches[node] != Match.Guessed && !this.machine.has(node, Flag.Lost);
  }
}

export function pair(before: Side, after: Side, old: i32, now: i32, match: Match): void {
  before.partners[old] = now;
  after.partners[now] = old;
  before.matches[old] = match;
  after.matches[now] = match;
}

/** Whether both values are known, and are not the same. */
export function differ(a: i32, b: i32): bool {
  return a != UNKNOWN && b != UNKNOWN && a != b;
}

export function isOtherModel(before: Side, after: Side, old: i32, now: i32): bool {
  return (
    differ(before.machine.get(Node.Vendor, old), after.machine.get(Node.Vendor, now)) ||
    differ(before.machine.get(Node.Device, old), after.machine.get(Node.Device, now))
  );
}

export function hasOtherSerial(before: Side, after: Side, old: i32, now: i32): bool {
  for (let column = Detail.Uuid; column <= Detail.Mac; column++) {
    const serial = before.detail(column, old);
    if (differ(serial, after.detail(column, now))) return true;
    if (column == Detail.Uuid && serial >= 0 && after.detail(column, now) == serial) return false;
  }
  return false;
}

/** Nodes filed by key, to be paired with the other machine's. */
export class Groups {
  private members: Map<i64, i32[]> = new Map<i64, i32[]>();

  add(key: i64, node: i32): void {
    if (!this.members.has(key)) this.members.set(key, [] as i32[]);
    this.members.get(key).push(node);
  }

  find(key: i64): i32[] {
    return this.members.has(key) ? this.members.get(key) : ([] as i32[]);
  }

  /** Old and new nodes in turn, in their order, for each key that both file equally often, and at most `most` times. */
  zip(other: Groups, most: i32): i32[] {
    const pairs: i32[] = [];
    const keys = this.members.keys();
    for (let at = 0; at < keys.length; at++) {
      const olds = this.members.get(keys[at]);
      const news = other.find(keys[at]);
      if (olds.length != news.length || olds.length > most) continue;
      for (let member = 0; member < olds.length; member++) {
        pairs.push(olds[member]);
        pairs.push(news[member]);
      }
    }
    return pairs;
  }
}
