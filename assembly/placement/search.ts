import { NONE } from "../layout";
import { Merit, MOST_SETS } from "../layout-placement";
import { firstDifference, Judge } from "./merit";

/** Pairs looked at, summed over all sets, past which a search is not exhaustive and stops improving. */
const MOST_WORK = 20000000;

function isExhaustible(devices: i32, count: i32): bool {
  let sets: i64 = 1;
  for (let taken = 0; taken < min(count, devices - count) && sets <= MOST_SETS; taken++) {
    sets = (sets * (devices - taken)) / (taken + 1);
  }
  return sets <= MOST_SETS && sets * count * count <= MOST_WORK;
}

/** Finds the set of `count` devices with the best score. Of equal sets the first wins. */
export class Search {
  best: StaticArray<bool>;
  tried: i32 = 0;
  /** The last merit in which any other set fell short of the best. */
  decidedBy: i32 = NONE;
  isExact: bool;
  private set: StaticArray<bool>;
  private score: StaticArray<i64> = new StaticArray<i64>(Merit.Count);
  private bestScore: StaticArray<i64> = new StaticArray<i64>(Merit.Count);

  constructor(
    private judge: Judge,
    private count: i32,
  ) {
    this.best = new StaticArray<bool>(judge.count);
    this.set = new StaticArray<bool>(judge.count);
    this.isExact = isExhaustible(judge.count, count);
    this.bestScore.fill(-1);
  }

  run(): void {
    if (this.isExact) this.tryAll(0, this.count);
    else {
      for (let seed = 0; seed < this.judge.count; seed++) this.growFrom(seed);
      while (this.swapOnce()) {}
    }
  }

  /** Whether the current set is the best so far. */
  private consider(): bool {
    this.judge.score(this.set, this.score, this.bestScore);
    const merit = firstDifference(this.score, this.bestScore);
    const isBetter = merit < Merit.Count && this.score[merit] > this.bestScore[merit];
    if (this.tried++ > 0) this.decidedBy = isBetter ? merit : max(this.decidedBy, merit);
    if (!isBetter) return false;
    for (let at = 0; at < Merit.Count; at++) this.bestScore[at] = this.score[at];
    for (let device = 0; device < this.judge.count; device++) this.best[device] = this.set[device];
    return true;
  }

  private tryAll(first: i32, wanted: i32): void {
    if (wanted == 0) this.consider();
    for (let device = first; wanted > 0 && device + wanted <= this.judge.count; device++) {
      this.set[device] = true;
      this.tryAll(device + 1, wanted - 1);
      this.set[device] = false;
    }
  }

  /** Keeps adding the device whose worst pair with the set is best, and of those the nearest over PCIe. */
  private growFrom(seed: i32): void {
    const devices = this.judge.count;
    const worst = new StaticArray<i64>(devices).fill(i64.MAX_VALUE);
    const nearness = new StaticArray<i64>(devices);
    this.set.fill(false);
    for (let added = seed, size = 0; size < this.count; size++) {
      this.set[added] = true;
      let next = NONE;
      for (let device = 0; device < devices; device++) {
        if (this.set[device]) continue;
        const pair = this.judge.pair(added, device);
        worst[device] = min(worst[device], pair.quality);
        nearness[device] += pair.quality + pair.pcieRank;
        if (next == NONE || worst[device] > worst[next]) next = device;
        else if (worst[device] == worst[next] && nearness[device] > nearness[next]) next = device;
      }
      added = next;
    }
    this.consider();
  }

  /** Trades one device of the best set for one outside it, if that gives a better set. */
  private swapOnce(): bool {
    const devices = this.judge.count;
    for (let device = 0; device < devices; device++) this.set[device] = this.best[device];
    for (let given = 0; given < devices; given++) {
      for (let taken = 0; taken < devices && this.best[given]; taken++) {
        if (this.best[taken]) continue;
        if (<i64>this.tried * devices * devices > MOST_WORK) return false;
        this.set[given] = false;
        this.set[taken] = true;
        if (this.consider()) return true;
        this.set[given] = true;
        this.set[taken] = false;
      }
    }
    return false;
  }
}
