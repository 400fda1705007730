export interface Exported {
  text: string;
  /** What was left out or assumed, and why. */
  notices: string[];
}
