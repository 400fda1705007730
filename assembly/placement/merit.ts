import { Connection, NONE } from "../layout";
import { Merit } from "../layout-placement";
import { Machine } from "../machine";
import { filled } from "../table";
import { addUsers, BEST_CLASS, classRank, route, share } from "./routes";

/** Stand-ins, for ranking only: for one link of a known count, and for a fabric of which no source gives figures. */
const LINK_MEGABYTES = 25000;
const FABRIC_MEGABYTES = 100000;
const NO_PAIR = i32.MAX_VALUE;
const OWN_MERITS = Merit.LeftWorstKind;

export class Pair {
  kind: i32 = 0;
  bandwidth: i32 = 0;
  pcieRank: i32 = 0;
  /** Empty where a fabric joins the two. */
  links: i32[] = [];

  /** By kind, then by bandwidth. */
  get quality(): i64 {
    return ((<i64>this.kind) << 32) | this.bandwidth;
  }
}

function fabricBandwidth(machine: Machine, a: i32, b: i32): i32 {
  const row = machine.connection(a, b);
  const megabytes = machine.connections.get(Connection.Megabytes, row);
  return megabytes > 0 ? megabytes : max(0, min(machine.connections.get(Connection.Count, row), 1000)) * LINK_MEGABYTES;
}

/** The first merit in which two scores differ, or `Merit.Count`. */
export function firstDifference(a: StaticArray<i64>, b: StaticArray<i64>, end: i32 = Merit.Count): i32 {
  for (let merit = 0; merit < end; merit++) if (a[merit] != b[merit]) return merit;
  return Merit.Count;
}

/** Scores sets of the free devices, which it knows by their places in `nodes`. */
export class Judge {
  private pairs: Pair[] = [];
  private toHost: StaticArray<i32>;
  private users: StaticArray<i32>;
  private members: StaticArray<i32>;

  constructor(
    private machine: Machine,
    public nodes: i32[],
    private nicNearness: i32[],
  ) {
    this.users = filled(machine.count, 0);
    this.toHost = filled(nodes.length, 0);
    this.members = filled(nodes.length, 0);
    let hasFigures = false;
    for (let a = 0; a < nodes.length; a++) {
      this.toHost[a] = share(machine, route(machine, nodes[a], NONE), this.users, 1);
      for (let b = 0; b < a; b++) {
        const pair = this.measure(nodes[a], nodes[b]);
        hasFigures = hasFigures || (pair.kind > BEST_CLASS && pair.bandwidth > 0);
        this.pairs.push(pair);
      }
    }
    for (let at = 0; at < this.pairs.length && !hasFigures; at++) {
      if (this.pairs[at].kind > BEST_CLASS) this.pairs[at].bandwidth = FABRIC_MEGABYTES;
    }
  }

  private measure(a: i32, b: i32): Pair {
    const pair = new Pair();
    const fabric = this.machine.fabric(a, b);
    pair.pcieRank = classRank(this.machine, a, b);
    pair.kind = fabric > 0 ? BEST_CLASS + 32 - clz(fabric) : pair.pcieRank;
    if (fabric <= 0) pair.links = route(this.machine, a, b);
    pair.bandwidth = fabric > 0 ? fabricBandwidth(this.machine, a, b) : share(this.machine, pair.links, this.users, 1);
    return pair;
  }

  get count(): i32 {
    return this.nodes.length;
  }

  pair(a: i32, b: i32): Pair {
    const high = max(a, b);
    return this.pairs[(high * (high - 1)) / 2 + min(a, b)];
  }

  /** Lists the devices that are in the set, or out of it, in `members`. */
  private gather(chosen: StaticArray<bool>, wanted: bool): i32 {
    let size = 0;
    for (let device = 0; device < this.count; device++) if (chosen[device] == wanted) this.members[size++] = device;
    return size;
  }

  /** Fills the four merits from `first` on, and returns the sum of PCIe ranks. */
  private scorePairs(size: i32, score: StaticArray<i64>, first: i32): i64 {
    let worst = ((<i64>NO_PAIR) << 32) | NO_PAIR;
    let total: i64 = 0;
    let kinds: i64 = 0;
    let classes: i64 = 0;
    for (let i = 0; i < size; i++) {
      for (let j = 0; j < i; j++) {
        const pair = this.pair(this.members[i], this.members[j]);
        worst = min(worst, pair.quality);
        total += pair.bandwidth;
        kinds += pair.kind;
        classes += pair.pcieRank;
      }
    }
    score[first + Merit.WorstKind] = worst >> 32;
    score[first + Merit.WorstBandwidth] = worst & NO_PAIR;
    score[first + Merit.Total] = total;
    score[first + Merit.Kinds] = kinds;
    return classes;
  }

  private load(size: i32, count: i32): void {
    for (let i = 0; i < size; i++) {
      for (let j = 0; j < i; j++) addUsers(this.pair(this.members[i], this.members[j]).links, this.users, count);
    }
  }

  /** Each PCIe link is divided evenly among the pairs that cross it, so an uplink counts once, not once a pair. */
  private sharedTotal(size: i32): i64 {
    let total: i64 = 0;
    this.load(size, 1);
    for (let i = 0; i < size; i++) {
      for (let j = 0; j < i; j++) {
        const pair = this.pair(this.members[i], this.members[j]);
        total += pair.links.length > 0 ? share(this.machine, pair.links, this.users, 0) : pair.bandwidth;
      }
    }
    this.load(size, -1);
    return total;
  }

  /** Leaves the merits of the remainder at 0 if the set's own already fall short of `rival`'s. */
  score(chosen: StaticArray<bool>, score: StaticArray<i64>, rival: StaticArray<i64>): void {
    const size = this.gather(chosen, true);
    score.fill(0);
    score[Merit.Classes] = this.scorePairs(size, score, Merit.WorstKind);
    for (let at = 0; at < size; at++) {
      score[Merit.HostBandwidth] += this.toHost[this.members[at]];
      score[Merit.NicNearness] += this.nicNearness[this.members[at]];
    }
    score[Merit.Total] = size == 1 ? score[Merit.HostBandwidth] : this.sharedTotal(size);
    const merit = firstDifference(score, rival, OWN_MERITS);
    if (merit < OWN_MERITS && score[merit] < rival[merit]) return;
    score[Merit.LeftClasses] = this.scorePairs(this.gather(chosen, false), score, Merit.LeftWorstKind);
  }
}
