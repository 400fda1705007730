import { NONE } from "./layout";
import { filled } from "./table";

/** Pairs of nodes that something is wrong with, to be laid at the door of as few nodes as possible. */
export class Pairs {
  private ends: i32[] = [];
  degrees: StaticArray<i32>;
  /** How many nodes are in some pair. */
  involved: i32 = 0;
  remaining: i32 = 0;

  constructor(nodeCount: i32) {
    this.degrees = filled(nodeCount, 0);
  }

  add(a: i32, b: i32): void {
    this.ends.push(a);
    this.ends.push(b);
    if (this.degrees[a]++ == 0) this.involved++;
    if (this.degrees[b]++ == 0) this.involved++;
    this.remaining++;
  }

  /** Whether three or more nodes are each in a pair with all the others, so that none stands out. */
  get isEveryPair(): bool {
    return this.involved > 2 && this.remaining == (this.involved * (this.involved - 1)) / 2;
  }

  /** Removes the pairs of the node that is in most, and returns it followed by its peers. */
  takeWorst(): i32[] {
    let worst = 0;
    for (let node = 1; node < this.degrees.length; node++) if (this.degrees[node] > this.degrees[worst]) worst = node;
    const taken = [worst];
    for (let at = 0; at < this.ends.length; at++) {
      if (this.ends[at] != worst) continue;
      const peer = this.ends[at ^ 1];
      taken.push(peer);
      this.ends[at] = NONE;
      this.ends[at ^ 1] = NONE;
      this.degrees[peer]--;
      this.remaining--;
    }
    this.degrees[worst] = 0;
    return taken;
  }
}
